// SPDX-License-Identifier: GPL-2.0-only
/* Knows how user code calls and returns, as far as a return probe has to know. */
#include <linux/jhash.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#ifdef CONFIG_X86_USER_SHADOW_STACK
#include <asm/prctl.h>
#endif

#include "arch/arch.h"
#include "probe/abi.h"

/* Reads through what may be no pointer. It takes no fault, which the program could notice. */
static bool peek_words(unsigned long *to, unsigned long address, unsigned int count)
{
	unsigned long left;

	pagefault_disable();
	left = copy_from_user(to, (const void __user *)address, count * sizeof(*to));
	pagefault_enable();
	return !left;
}

/* Go's description of a goroutine starts with the bounds of its stack. */
static bool owns_stack(unsigned long goroutine, struct pt_regs *regs, unsigned long *top)
{
	unsigned long bounds[2], sp = user_stack_pointer(regs);

	if (!peek_words(bounds, goroutine, ARRAY_SIZE(bounds)) || sp < bounds[0] || sp >= bounds[1])
		return false;
	*top = bounds[1];
	return true;
}

#ifdef CONFIG_X86_64

/* Reads the top of the stack. That may fault, since the task uses the page itself. */
static bool read_stack(struct pt_regs *regs, unsigned long *to, unsigned long address)
{
	*to = 0;
	return !copy_from_user(to, (const void __user *)address, kstrobe_call_pushes(regs));
}

/* i386 passes them on the stack. */
void kstrobe_abi_arguments(struct pt_regs *regs, struct kstrobe_arguments *arguments)
{
	u32 words[6] = { };
	unsigned int i;

	kstrobe_arch_arguments(regs, arguments);
	if (!kstrobe_arch_is_32_bit(regs))
		return;
	if (copy_from_user(words, (const void __user *)(regs->sp + sizeof(u32)), sizeof(words)))
		memset(words, 0, sizeof(words));
	for (i = 0; i < ARRAY_SIZE(words); i++)
		arguments->reg[i] = words[i];
}

bool kstrobe_abi_has_shadow_stack(void)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	return current->thread.features & ARCH_SHSTK_SHSTK;
#else
	return false;
#endif
}

/* Most kernels give a probed call the right return address only on the ordinary stack. */
bool kstrobe_abi_upsets_shadow_stack(const u8 code[KSTROBE_STEP_BYTES])
{
	unsigned int at = 0;

	/*
	 * These are the prefixes of a call that can take a probe: bnd, REX, fs, gs and the sizes.
	 */
	while (at < 14 && (code[at] == 0xf2 || (code[at] & 0xf0) == 0x40 || (code[at] & 0xfc) == 0x64))
		at++;
	return code[at] == 0xe8 || (code[at] == 0xff && (code[at + 1] & 0x38) == 0x10);
}

static unsigned long saved_return_address(struct pt_regs *regs, unsigned int reg)
{
	unsigned long address;

	return read_stack(regs, &address, regs->sp) ? address : 0;
}

/*
 * longjmp() leaves the stack below its caller untouched, so it is told by the registers. That of
 * glibc comes with its value in esi, the new stack pointer in r8, and in rdi the buffer from which
 * it has loaded rbx and r12. For i386, it jumps through edx.
 */
static bool has_long_jumped(struct pt_regs *regs)
{
	unsigned long buffer[3];

	if (kstrobe_arch_is_32_bit(regs))
		return regs->dx == regs->ip;
	return regs->r8 == regs->sp && (u32)regs->si &&
	       peek_words(buffer, regs->di, ARRAY_SIZE(buffer)) &&
	       buffer[0] == regs->bx && buffer[2] == regs->r12;
}

/* A return leaves its address just below the stack pointer, where the red zone protects it. */
bool kstrobe_abi_has_returned(struct pt_regs *regs)
{
	unsigned long address;

	return read_stack(regs, &address, regs->sp - kstrobe_call_pushes(regs)) && address == regs->ip &&
	       !has_long_jumped(regs);
}

u32 kstrobe_abi_digest_saved(const struct pt_regs *regs)
{
	const u64 saved[] = { regs->bx, regs->bp, regs->r12, regs->r13, regs->r14, regs->r15 };

	return jhash(saved, sizeof(saved), 0);
}

/* A PLT stub and the loader's resolver may change the registers that are left out. */
u32 kstrobe_abi_digest_all(const struct pt_regs *regs)
{
	const u64 passed[] = {
		regs->di, regs->si, regs->dx, regs->cx, regs->r8, regs->r9, regs->ax,
	};

	return jhash(passed, sizeof(passed), kstrobe_abi_digest_saved(regs));
}

/* Assembly, and Go before 1.17, keep the goroutine only in the last thread-local word. */
unsigned long kstrobe_abi_goroutine(struct pt_regs *regs, unsigned long *top)
{
	unsigned long goroutine;

	if (owns_stack(regs->r14, regs, top))
		return regs->r14;
	if (!peek_words(&goroutine, kstrobe_arch_thread_pointer(current) - sizeof(goroutine), 1))
		return 0;
	return owns_stack(goroutine, regs, top) ? goroutine : 0;
}

#elif defined(CONFIG_ARM64)

#define GOROUTINE_REGISTER 28

void kstrobe_abi_arguments(struct pt_regs *regs, struct kstrobe_arguments *arguments)
{
	kstrobe_arch_arguments(regs, arguments);
}

/* A kernel that has both uprobes and guarded control stacks keeps them in step. */
bool kstrobe_abi_has_shadow_stack(void)
{
	return false;
}

bool kstrobe_abi_upsets_shadow_stack(const u8 code[KSTROBE_STEP_BYTES])
{
	return false;
}

static unsigned long saved_return_address(struct pt_regs *regs, unsigned int reg)
{
	return kstrobe_arm64_unsign(regs->regs[reg]);
}

bool kstrobe_abi_has_returned(struct pt_regs *regs)
{
	return saved_return_address(regs, KSTROBE_LINK_REGISTER) == regs->pc;
}

/* A function keeps x19 to x29 for its caller. */
u32 kstrobe_abi_digest_saved(const struct pt_regs *regs)
{
	return jhash(&regs->regs[19], 11 * sizeof(u64), 0);
}

/* A PLT stub and the loader's resolver keep x0 to x8, and may change the other temporaries. */
u32 kstrobe_abi_digest_all(const struct pt_regs *regs)
{
	return jhash(regs->regs, 9 * sizeof(u64), kstrobe_abi_digest_saved(regs));
}

unsigned long kstrobe_abi_goroutine(struct pt_regs *regs, unsigned long *top)
{
	unsigned long goroutine = regs->regs[GOROUTINE_REGISTER];

	return owns_stack(goroutine, regs, top) ? goroutine : 0;
}

#endif

u32 kstrobe_abi_digest_frame(struct pt_regs *regs)
{
	unsigned long frame[16];

	if (!peek_words(frame, user_stack_pointer(regs), ARRAY_SIZE(frame)))
		return 0;
	return jhash(frame, sizeof(frame), 0);
}

bool kstrobe_abi_has_breakpoint(unsigned long address)
{
	const uprobe_opcode_t breakpoint = UPROBE_SWBP_INSN;
	uprobe_opcode_t opcode;

	return !copy_from_user(&opcode, (const void __user *)address, sizeof(opcode)) &&
	       opcode == breakpoint;
}

/*
 * Another tool's uretprobe may have replaced the address with that of its trampoline, which starts
 * a page. Only the task itself changes its list of the originals, and it is in our handler.
 */
unsigned long kstrobe_abi_return_address(struct pt_regs *regs, unsigned int reg)
{
	unsigned long address = saved_return_address(regs, reg);
	const struct return_instance *instance;

	if (!PAGE_ALIGNED(address))
		return address;
	for (instance = current->utask->return_instances; instance; instance = instance->next) {
		if (instance->stack == user_stack_pointer(regs))
			return instance->orig_ret_vaddr;
	}
	return address;
}

void kstrobe_abi_return(struct pt_regs *regs, unsigned long address)
{
	instruction_pointer_set(regs, address);
	regs->sp += kstrobe_call_pushes(regs);
}
