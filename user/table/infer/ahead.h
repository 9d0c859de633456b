/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds a rule by reading ahead. Code that switches stacks comes to a point from which nothing leads
 * back to its caller. The frame that it is about to resume then takes the caller's place.
 */
#ifndef KSTROBE_TABLE_INFER_AHEAD_H
#define KSTROBE_TABLE_INFER_AHEAD_H

#include "table/infer/region.h"

struct kstrobe_outlook {
	struct kstrobe_rule rule;	/* is of KSTROBE_RULE_NONE if nothing was found */
	bool saves_sp;			/* the code stores its own sp on the way, to be resumed later */
};

/*
 * Reads from @at up to the instruction that leaves the function. @has_switched says that sp already
 * points at another stack. This uses up some of the region's steps.
 */
struct kstrobe_outlook kstrobe_read_ahead(struct kstrobe_region *region, uint32_t at,
					  bool has_switched);

/* Likewise, but it reads further, and gives only the rule. */
struct kstrobe_rule kstrobe_read_to_return(struct kstrobe_region *region, uint32_t at);

/* Returns by how much the code at @at raises sp before it jumps through a table, or 0 if it does no such thing. */
int64_t kstrobe_popped_before_switch(struct kstrobe_region *region, uint32_t at);

/*
 * Returns the rule for the start of a run that ends with these @values, by going to @pc with @sp. It is
 * of KSTROBE_RULE_NONE if no rule can say that.
 */
struct kstrobe_rule kstrobe_rule_to_resume(const struct kstrobe_machine *machine,
					   const struct kstrobe_reg_values *values,
					   struct kstrobe_value pc, struct kstrobe_value sp);

/* Returns the rule for the instruction at @at, from its frame or else by reading ahead. */
struct kstrobe_rule kstrobe_region_rule(struct kstrobe_region *region, uint32_t at);

#endif
