#include "driver/cli/platform.h"

#include <csignal>
#include <cstdlib>
#include <vector>

#include "driver/cli/user_error.h"

namespace hone::cli {
namespace {

thread_local const LastWords* last_words = nullptr;

void write_to_error_stream(const std::string& text);
void catch_crashes(void (*handler)(int));

void on_crash(int signal) {
  if (last_words == nullptr) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  write_to_error_stream(last_words->line);
  std::_Exit(last_words->status);
}

}  // namespace

LastWords::LastWords(std::string line, int status) : line(std::move(line)), status(status) {
  last_words = this;
  catch_crashes(on_crash);
}

LastWords::~LastWords() { last_words = nullptr; }

}  // namespace hone::cli

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

namespace hone::cli {

namespace {

void write_to_error_stream(const std::string& text) { _write(2, text.data(), static_cast<unsigned>(text.size())); }

void catch_crashes(void (*handler)(int)) {
  for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, handler);
}

}  // namespace

void prepare_streams() {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
}

bool is_terminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

std::string program_path() {
  std::string path(32768, '\0');
  path.resize(GetModuleFileNameA(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

void* load_symbol(const std::string& module, const char* name) {
  const HMODULE handle = LoadLibraryExA(module.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const FARPROC symbol = handle != nullptr ? GetProcAddress(handle, name) : nullptr;
  if (symbol == nullptr) throw UserError("cannot load " + module + ": error " + std::to_string(GetLastError()));
  return reinterpret_cast<void*>(symbol);
}

}  // namespace hone::cli

#else
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace hone::cli {

namespace {

void write_to_error_stream(const std::string& text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

struct SpareStack {
  SpareStack() {
    stack_t spare{};
    spare.ss_sp = memory.data();
    spare.ss_size = memory.size();
    sigaltstack(&spare, &earlier);
  }
  ~SpareStack() { sigaltstack(&earlier, nullptr); }

  std::vector<char> memory = std::vector<char>(size_t{1} << 17U);
  stack_t earlier{};
};

void catch_crashes(void (*handler)(int)) {
  thread_local const SpareStack kSpare;
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) sigaction(signal, &action, nullptr);
}

}  // namespace

void prepare_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::string program_path() { return "/proc/self/exe"; }

void* load_symbol(const std::string& module, const char* name) {
  void* handle = dlopen(module.c_str(), RTLD_LAZY);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw UserError(std::string("cannot load ") + dlerror());
  return symbol;
}

}  // namespace hone::cli
#endif

namespace hone::cli {

void refuse_huge_pages() {
#ifdef __linux__
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
#endif
}

#ifdef O_TMPFILE
bool create_at_once(const std::string& folder, const std::string& path, std::string_view bytes) {
  const int file = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (file < 0) return false;
  const std::string nameless = "/proc/self/fd/" + std::to_string(file);
  // Before Linux 6.10, only the slower way of naming it is open to every user.
  const bool is_made = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()) &&
                       (linkat(file, "", AT_FDCWD, path.c_str(), AT_EMPTY_PATH) == 0 ||
                        linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0);
  if (close(file) == 0 || !is_made) return is_made;
  unlink(path.c_str());
  return false;
}
#else
bool create_at_once(const std::string& /*folder*/, const std::string& /*path*/, std::string_view /*bytes*/) {
  return false;
}
#endif

}  // namespace hone::cli
