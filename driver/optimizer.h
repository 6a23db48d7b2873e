// The public header's first name, for projects that add this one as a subdirectory.
#pragma once
#include <spirv-hone/hone.hpp>
