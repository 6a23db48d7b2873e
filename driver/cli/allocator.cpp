// Most of a run is the validator allocating. This replaces `new` and `delete` for it too.
#include <mimalloc-new-delete.h>

#ifdef __linux__
#include <sys/prctl.h>

namespace {

// mimalloc asks for huge pages, and clearing those can take longer than optimizing a typical shader.
[[gnu::constructor(101)]] void refuse_huge_pages() { prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); }

}  // namespace
#endif
