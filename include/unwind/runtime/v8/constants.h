/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of V8's layout that is the same in every version that kstrobe knows. */
#ifndef KSTROBE_UNWIND_V8_CONSTANTS_H
#define KSTROBE_UNWIND_V8_CONSTANTS_H

/* These lie so far below the frame pointer. A frame of any other kind has an integer for its context. */
#define KSTROBE_V8_CONTEXT	8
#define KSTROBE_V8_FUNCTION	16

/* A reference to an object is its address plus this. Any other value is an integer, in the upper half. */
#define KSTROBE_V8_TAG			1
#define KSTROBE_V8_MAP_TYPE		12
#define KSTROBE_V8_NO_TYPE		0xffff

/* A type below this is a string's, and has the bits that follow. */
#define KSTROBE_V8_FIRST_NONSTRING	128
#define KSTROBE_V8_REPRESENTATION	7
#define KSTROBE_V8_ONE_BYTE		8
#define KSTROBE_V8_UNCACHED		16	/* an external string that has no pointer to its characters */

enum { KSTROBE_V8_SEQUENTIAL, KSTROBE_V8_CONS, KSTROBE_V8_EXTERNAL, KSTROBE_V8_SLICED, KSTROBE_V8_THIN = 5 };

/* A string has its hash and its length, and then its characters or up to two fields. */
#define KSTROBE_V8_STRING_HASH		8
#define KSTROBE_V8_STRING_LENGTH	12
#define KSTROBE_V8_STRING_FIRST		16
#define KSTROBE_V8_STRING_SECOND	24

/* With so many locals, a ScopeInfo has one table in place of their names. */
#define KSTROBE_V8_MANY_LOCALS		75

#endif
