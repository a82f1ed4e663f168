#include <QApplication>
#include <QTemporaryDir>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // Set IRSTEP_TEST_PLATFORM=xcb to watch the tests.
  qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("IRSTEP_TEST_PLATFORM", "offscreen").toUtf8());
  // Tests must neither read nor write the user's settings.
  const QTemporaryDir home;
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
    qputenv(name, home.path().toUtf8());
  // The offscreen platform warns of this for every window.
  static const QtMessageHandler print = qInstallMessageHandler(
      [](QtMsgType type, const QMessageLogContext& context, const QString& message) {
        if (!message.startsWith("This plugin does not support"))
          print(type, context, message);
      });
  const QApplication application(argc, argv);
  return RUN_ALL_TESTS();
}
