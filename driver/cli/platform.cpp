#include "driver/cli/platform.h"

#include "driver/cli/user_error.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

namespace hone::cli {

void prepare_streams() {
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
}

bool is_terminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

void* load_symbol(const std::string& module, const char* name) {
  const HMODULE handle = LoadLibraryExA(module.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const FARPROC symbol = handle != nullptr ? GetProcAddress(handle, name) : nullptr;
  if (symbol == nullptr) throw UserError("cannot load " + module + ": error " + std::to_string(GetLastError()));
  return reinterpret_cast<void*>(symbol);
}

}  // namespace hone::cli

#else
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#ifdef __linux__
#include <sys/prctl.h>

// mimalloc asks for huge pages, and clearing those can take longer than optimizing a typical shader.
[[gnu::constructor(101)]] static void refuse_huge_pages() { prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); }
#endif

namespace hone::cli {

void prepare_streams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void* load_symbol(const std::string& module, const char* name) {
  void* handle = dlopen(module.c_str(), RTLD_LAZY);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw UserError(std::string("cannot load ") + dlerror());
  return symbol;
}

}  // namespace hone::cli
#endif
