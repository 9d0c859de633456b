// SPDX-License-Identifier: GPL-2.0-only
/* Prints findings as a table, as TAP or as JSON. */
#include <inttypes.h>
#ifndef KSTROBE_NO_JANSSON
#include <jansson.h>
#endif

#include "base/log.h"
#include "check/report.h"

static const char *mechanism_of(const struct finding *finding)
{
	static const char *const names[] = {
		[KSTROBE_MECHANISM_BREAKPOINT] = "breakpoint",
		[KSTROBE_MECHANISM_OPTIMIZED] = "optimized",
		[KSTROBE_MECHANISM_FTRACE] = "ftrace",
	};

	return finding->mechanism < ARRAY_SIZE(names) ? names[finding->mechanism] : NULL;
}

static const char *handling_of(const struct finding *finding)
{
	if (!finding->handling)
		return NULL;
	return finding->handling == KSTROBE_HANDLING_STEPPED ? "stepped" : "simulated";
}

static const char *errno_of(const struct finding *finding)
{
	return finding->error ? kstrobe_errno_name(finding->error) : NULL;
}

static void write_reason(const struct finding *finding, FILE *to)
{
	fprintf(to, "%s%s%s", errno_of(finding) ?: "", finding->error ? ": " : "", finding->reason);
}

static const char *probe_state(const struct finding *finding)
{
	if (!finding->is_site)
		return "-";
	return finding->armed ? "armed" : "refused";
}

static const char *failure_note(const struct finding *finding)
{
	if (finding->fails)
		return " FAIL";
	return finding->accepted ? " (known)" : "";
}

static int write_table(const struct findings *findings, FILE *to)
{
	int name_width = strlen("SITE"), opcode_width = strlen("OPCODE");
	char how[32];
	size_t i;

	for (i = 0; i < findings->nr; i++) {
		name_width = MAX(name_width, (int)strlen(findings->at[i].name));
		opcode_width = MAX(opcode_width, (int)strlen(findings->at[i].opcode));
	}
	fprintf(to, "%-*s  %-*s  %-7s  %-20s %8s %6s  RESULT\n", name_width, "SITE", opcode_width,
		"OPCODE", "PROBE", "MECHANISM", "HITS", "MISSED");
	for (i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->at[i];

		snprintf(how, sizeof(how), "%s%s%s", mechanism_of(finding) ?: "-",
			 handling_of(finding) ? "," : "", handling_of(finding) ?: "");
		fprintf(to, "%-*s  %-*s  %-7s  %-20s %8" PRIu64 " %6" PRIu64 "  %s%s%s", name_width,
			finding->name, opcode_width, *finding->opcode ? finding->opcode : "-",
			probe_state(finding), how,
			finding->hits, finding->missed, outcome_name(finding->outcome),
			failure_note(finding), *finding->reason ? "  " : "");
		write_reason(finding, to);
		fputc('\n', to);
	}
	return 0;
}

/* Only what was verified is a plain pass. A known failure is TAP's TODO. */
static const char *tap_directive(const struct finding *finding)
{
	if (finding->accepted)
		return " # TODO known";
	return !finding->fails && finding->outcome != OUTCOME_VERIFIED ? " # SKIP" : "";
}

static int write_tap(const struct findings *findings, FILE *to)
{
	size_t i;

	fprintf(to, "TAP version 13\n1..%zu\n", findings->nr);
	for (i = 0; i < findings->nr; i++) {
		const struct finding *finding = &findings->at[i];
		bool bad = finding->fails || finding->accepted;

		fprintf(to, "%sok %zu %s %s%s\n# ", bad ? "not " : "", i + 1, finding->name,
			outcome_name(finding->outcome), tap_directive(finding));
		if (*finding->opcode)
			fprintf(to, "opcode %s, ", finding->opcode);
		if (mechanism_of(finding))
			fprintf(to, "%s, ", mechanism_of(finding));
		if (handling_of(finding))
			fprintf(to, "%s, ", handling_of(finding));
		fprintf(to, "%" PRIu64 " hits, %" PRIu64 " missed%s", finding->hits,
			finding->missed, *finding->reason ? "; " : "");
		write_reason(finding, to);
		fputc('\n', to);
	}
	return 0;
}

#ifndef KSTROBE_NO_JANSSON
static json_t *as_json(const struct finding *finding)
{
	json_t *object = json_pack("{s:s, s:s, s:b, s:b, s:I, s:I, s:s?}",
				   "site", finding->name, "result", outcome_name(finding->outcome),
				   "failed", finding->fails, "known", finding->accepted,
				   "hits", (json_int_t)finding->hits,
				   "missed", (json_int_t)finding->missed,
				   "reason", *finding->reason ? finding->reason : NULL);
	json_t *site = json_pack("{s:I, s:b, s:s?, s:b, s:s?, s:s?, s:s?}",
				 "offset", (json_int_t)finding->offset,
				 "return", finding->is_return,
				 "opcode", *finding->opcode ? finding->opcode : NULL,
				 "armed", finding->armed, "errno", errno_of(finding),
				 "mechanism", mechanism_of(finding),
				 "handling", handling_of(finding));

	if (finding->is_site && json_object_update(object, site)) {
		json_decref(object);
		object = NULL;
	}
	json_decref(site);
	return object;
}

static int write_json(const struct findings *findings, FILE *to)
{
	json_t *sites = json_array(), *whole;
	bool complete = true;
	size_t i;

	for (i = 0; i < findings->nr; i++)
		complete &= !json_array_append_new(sites, as_json(&findings->at[i]));
	whole = json_pack("{so}", "sites", sites);
	if (whole && complete) {
		json_dumpf(whole, to, JSON_INDENT(2));
		fputc('\n', to);
	}
	json_decref(whole);
	return whole && complete ? 0 : kstrobe_no_memory();
}
#endif

report_fn report_named(const char *format)
{
#ifndef KSTROBE_NO_JANSSON
	if (!strcmp(format, "json"))
		return write_json;
#endif
	if (!strcmp(format, "tap"))
		return write_tap;
	return !strcmp(format, "table") ? write_table : NULL;
}
