#include "ui/session/lessons/library.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QIcon>
#include <QSettings>
#include <QSocketNotifier>

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace {

using namespace irstep;

constexpr int badUsage = 2;

int complain(const QString& message) {
  std::cerr << "irstep: " << message.toStdString() << '\n';
  return badUsage;
}

struct Request {
  QString file;
  std::optional<ui::Pipeline> pipeline;
  ui::Wish wish;
  QString screenshot;
  /// Printed in place of opening the window.
  QString answer;
  QString error;
};

Request parse(const QStringList& arguments) {
  QCommandLineParser parser;
  parser.setApplicationDescription("Steps through the passes of an LLVM pipeline.");
  parser.addOptions({{{"h", "help"}, "Show this help."},
                     {"version", "Show the version."},
                     {"step", "Go to step N.", "N"},
                     {"function", "Go to function F.", "F"},
                     {"screenshot", "Save the window once it has loaded, and exit.", "PNG"}});
  parser.addPositionalArgument("FILE | TRACE | LESSON",
                               "C, C++, OpenCL, HIP, IR, bitcode, MIR, a saved trace, or a lesson.",
                               "[FILE | TRACE | LESSON]");
  parser.addPositionalArgument("opt|llc ARGS", "The command to run. Default: the first RUN line.",
                               "[-- opt|llc ARGS...]");
  const qsizetype dashes = arguments.indexOf("--");
  if (!parser.parse(arguments.mid(0, dashes)))
    return {.error = parser.errorText()};
  if (parser.isSet("help"))
    return {.answer = parser.helpText()};
  if (parser.isSet("version"))
    return {.answer = "irstep " IRSTEP_VERSION "\n"};
  if (parser.positionalArguments().size() > 1)
    return {.error = "Give one file, and put the command after `--`."};

  Request request{.file = parser.positionalArguments().value(0),
                  .screenshot = parser.value("screenshot")};
  if (parser.isSet("function"))
    request.wish.function = parser.value("function").toStdString();
  if (parser.isSet("step")) {
    bool isNumber = false;
    request.wish.step = parser.value("step").toUInt(&isNumber);
    if (!isNumber)
      return {.error = "--step takes a step's number."};
  }
  if (ui::isLessonFile(request.file) && (dashes >= 0 || request.wish.step || request.wish.function))
    return {.error = "A lesson chooses its own command, function and step."};
  if (dashes >= 0) {
    request.pipeline = ui::pipelineOfWords(arguments.mid(dashes + 1), request.file);
    if (!request.pipeline)
      return {.error = "The command after `--` must start with opt or llc."};
    if (request.file.isEmpty())
      return {.error = "Name the input before `--`, as in: irstep f.ll -- opt -O2"};
  }
  return request;
}

void saveWhenSettled(ui::MainWindow& window, const Request& request) {
  auto* timer = new QTimer(&window);
  QObject::connect(timer, &QTimer::timeout, &window, [&window, &request] {
    if (!window.isSettled())
      return;
    const ui::Notice& outcome = window.session().outcome();
    QBuffer picture;
    window.grab().save(&picture, "PNG");
    try {
      ui::writeFile(request.screenshot, picture.data(), trace::FileKind::Png);
    } catch (const trace::Error& error) {
      return QApplication::exit(complain(error.what()));
    }
    if (!request.file.isEmpty() && !window.session().document().isOpen())
      QApplication::exit(complain((outcome.text + '\n' + outcome.detail).trimmed()));
    else
      QApplication::exit(0);
  });
  timer->start(50);
}

/// Leaves the event loop on Ctrl+C and its kin, so that the window ends its processes and removes
/// its scratch folders.
void exitOnSignals(QObject& parent) {
  static std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return;
  auto* notifier = new QSocketNotifier(ends[0], QSocketNotifier::Read, &parent);
  QObject::connect(notifier, &QSocketNotifier::activated, [] {
    if (int signal = 0; read(ends[0], &signal, sizeof signal) > 0)
      QApplication::exit(128 + signal);
  });
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, [](int received) {
          std::signal(received, SIG_DFL); // A second one ends a window that is stuck.
          std::ignore = write(ends[1], &received, sizeof received);
        }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

} // namespace

int main(int argc, char** argv) {
  Request request;
  {
    // Help and mistakes need no display.
    const QCoreApplication console(argc, argv);
    request = parse(QCoreApplication::arguments());
  }
  if (!request.error.isEmpty())
    return complain(request.error);
  if (!request.answer.isEmpty()) {
    std::cout << request.answer.toStdString();
    return 0;
  }
  try {
    const std::array<std::filesystem::path, 1> input{request.file.toStdString()};
    if (!request.screenshot.isEmpty())
      const trace::Destination early(request.screenshot.toStdString(), trace::FileKind::Png, input);
  } catch (const trace::Error& error) {
    return complain(error.what());
  }
  if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
      qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    if (request.screenshot.isEmpty())
      return complain("There is no display. Without one, use --screenshot or irstep-cli.");
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }

  // Qt would take LLVM's flags for its own.
  int programOnly = 1;
  QApplication application(programOnly, argv);
  exitOnSignals(application);
  QApplication::setApplicationName("irstep");
  QApplication::setApplicationVersion(IRSTEP_VERSION);
  QApplication::setDesktopFileName("irstep");
  QApplication::setWindowIcon(QIcon(":/icons/irstep.svg"));
  QSettings settings("irstep", "irstep");
  const bool darkDesktop = QApplication::palette().window().color().lightness() < 128;
  ui::Theme theme(darkDesktop ? ui::Theme::Mode::Dark : ui::Theme::Mode::Light);
  ui::MainWindow window(QApplication::applicationDirPath() + "/irstep-cli", theme, settings);
  if (ui::isLessonFile(request.file))
    window.context().files.openPath(request.file);
  else if (!request.file.isEmpty())
    window.session().openFile(request.file, request.pipeline, request.wish);
  window.show();
  if (!request.screenshot.isEmpty())
    saveWhenSettled(window, request);
  return QApplication::exec();
}
