#pragma once

#include <QFrame>

namespace irstep::ui {

class Detours;
class RunsPane;
class Session;
class Theme;

/// Says above the diff that the run has skipped steps or edits, and offers the way back.
class DetourBar : public QFrame {
  Q_OBJECT

public:
  DetourBar(Session& session, Detours& detours, RunsPane& runs, Theme& theme,
            QWidget* parent = nullptr);
};

} // namespace irstep::ui
