#include "frontend/glsl/compiler.h"

#ifdef _WIN32
#define HONE_EXPORT __declspec(dllexport)
#else
#define HONE_EXPORT __attribute__((visibility("default")))
#endif

extern "C" {
HONE_EXPORT hone::glsl::Compile* hone_glsl_compile = hone::glsl::compile;
}
