// Included by the library's OpenCL C, which is compiled for 32-bit SPIR but serves both pointer widths: it must not use
// size_t or keep a pointer in memory.
//
// Every function that is not static becomes a piece, with its own copy of the static functions that it calls. It may
// call any builtin, and functions of other files. `__acl_NAME` is the intrinsic `acl.NAME`, with the declared types.
#ifndef ACLC_BUILTINS_LIBRARY_SOURCE_H
#define ACLC_BUILTINS_LIBRARY_SOURCE_H

#define OVERLOAD __attribute__((overloadable))
#define PURE __attribute__((const))
#define INLINED __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(condition, false)

#define PROPERTY(name, value) PURE bool __acl_##name(void);
#include "builtins/properties.def"

#endif
