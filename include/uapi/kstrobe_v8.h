/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The layout of a V8 engine, as KSTROBE_IOC_V8_LOAD takes it. */
#ifndef _UAPI_KSTROBE_V8_H
#define _UAPI_KSTROBE_V8_H

#include <linux/types.h>

/**
 * struct kstrobe_v8_layout - where one build of V8 keeps what a walk of its frames needs
 * @builtins: the file offset of its embedded builtins, which are generated code in all but their place
 * @builtins_size: their size, in bytes
 * @function_shared: the offset of the SharedFunctionInfo in a JSFunction
 * @shared_name: the offset of the name or ScopeInfo in a SharedFunctionInfo
 * @shared_script: of its Script
 * @script_name: the offset of the name in a Script
 * @scope_count: the offset of the number of context locals in a ScopeInfo
 * @scope_locals: of their names
 * @shared_type: the instance type of a SharedFunctionInfo
 * @script_type: of a Script
 * @scope_type: of a ScopeInfo
 * @reserved: zero
 */
struct kstrobe_v8_layout {
	__u32 builtins;
	__u32 builtins_size;
	__u16 function_shared;
	__u16 shared_name;
	__u16 shared_script;
	__u16 script_name;
	__u16 scope_count;
	__u16 scope_locals;
	__u16 shared_type;
	__u16 script_type;
	__u16 scope_type;
	__u16 reserved[3];
};

#endif /* _UAPI_KSTROBE_V8_H */
