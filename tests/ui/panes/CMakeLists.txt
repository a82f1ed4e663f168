irstep_test(pane_tests irstep_ui_test_support)
target_precompile_headers(pane_tests PRIVATE <QtWidgets> <QTest> <Qsci/qsciscintilla.h>)
