// Puts into the IR what only Clang's syntax tree knows, so that it survives separate compilation:
//   on a kernel       !acl.location, !acl.attributes, !reqd_work_group_size, and !acl.arguments, which holds the size,
//                     alignment and descriptor set of each argument
//   on a local array  !acl.length_spec_id
//   for a scalar      calls of acl.spec_constant
//   on the module     !acl.spec_ids, which lists every id that the source takes
#ifndef ACLC_FRONTEND_ANNOTATE_H
#define ACLC_FRONTEND_ANNOTATE_H

#include "frontend/attributes.h"

// Each returns false after reporting an error.
bool annotate_kernel(struct program *program, const struct attributes *attributes, const struct clang_kernel *kernel);
// Leaves none of Clang's own annotations in the module.
bool consume_annotations(struct program *program, LLVMModuleRef module, const struct attributes *attributes,
                         bool keeps_specialisations);

#endif
