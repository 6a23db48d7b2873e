// Most of a run is the validator allocating. This replaces `new` and `delete` for it too.
#include <mimalloc-new-delete.h>
