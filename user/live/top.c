// SPDX-License-Identifier: GPL-2.0-only
/* The view in a terminal: its frame, its keys and its loop. */
#include <inttypes.h>
#include <locale.h>
#include <poll.h>
#include <unistd.h>

#include "base/log.h"
#include "live/top.h"
#include "live/top_pages.h"
#include "live/top_paint.h"

#define ESCAPE		27
#define DELETE		127
#define ESCAPE_MS	100
#define REDRAW		('L' - '@')

static const struct top_page *const pages[NR_PAGES] = {
	&functions_page, &processes_page, &flame_page,
};

static const char *const help[] = {
	"1 2 3, Tab      functions, processes, flame graph",
	"arrows, hjkl    move; also PgUp, PgDn, Home and End",
	"Enter           a function's callers; or zoom to a process or a frame",
	"Backspace       zoom out by one frame",
	"Esc             leave the search, the zoom or the callers",
	"/               search, by a regular expression",
	"s               sort the functions by self or by total",
	"i               start the flame graph from the leaves",
	"e               the next event",
	"Space, p        pause",
	"r               reset: drop the samples so far, the zoom and the search",
	"q               quit",
};

struct top {
	struct feed *feed;
	struct scene scene;
	unsigned int page;
	struct position positions[NR_PAGES];
	bool is_paused, is_typing, shows_help;
	uint64_t next_load;
	char warning[256];
};

static void keep_warning(const char *message, void *context)
{
	struct top *top = context;

	snprintf(top->warning, sizeof(top->warning), "%s", message);
}

static void draw_title(const struct top *top)
{
	const struct kstrobe_profile *profile = top->feed->profile;
	const struct scene *scene = &top->scene;
	const char *state = top->feed->length && !top->feed->is_running ? ", ended" : "";
	char facts[160], span[32] = "", lost[40] = "";
	int length;

	if (profile->incomplete)
		state = ", INCOMPLETE";
	if (profile->origin.wall)
		snprintf(span, sizeof(span), " in %.1f s",
			 (double)(profile->end - profile->start) / NSEC_PER_SEC);
	if (kstrobe_losses_total(&profile->losses))
		snprintf(lost, sizeof(lost), ", %" PRIu64 " lost",
			 kstrobe_losses_total(&profile->losses));
	length = snprintf(facts, sizeof(facts), " %.30s%s%" PRIu64 " %s%s%s%s ", scene->view.only,
			  *scene->view.only ? ": " : "", scene->tree.total, scene->tree.unit, span,
			  lost, top->is_paused ? ", PAUSED" : state);
	paint(0, 0, COLS, A_REVERSE | A_BOLD, " %s", kstrobe_profile_text(profile, profile->title));
	paint(0, MAX(COLS - length, 0), length, A_REVERSE, "%s", facts);
}

static void draw_tabs(const struct top *top)
{
	const struct scene *scene = &top->scene;
	size_t focus = scene_follow(scene, &scene->zoom);
	unsigned int page;
	int column = 0;

	for (page = 0; page < NR_PAGES; page++) {
		int width = 4 + (int)strlen(pages[page]->title);

		paint(1, column, width, page == top->page ? A_BOLD | A_UNDERLINE : A_NORMAL,
		      " %u %s", page + 1, pages[page]->title);
		column += width;
	}
	if (focus != SCENE_ALL)
		paint(1, column, COLS, A_BOLD, "  within %s",
		      scene->nodes.at[focus].label->text);
	else if (scene->view.callers_of)
		paint(1, column, COLS, A_BOLD, "  callers of %s", scene->callers_of);
	else if (scene->view.flags & KSTROBE_WRITE_INVERTED)
		paint(1, column, COLS, A_BOLD, "  inverted");
}

/* Writing the last cell would scroll some terminals. */
static int draw_last_line(const struct top *top)
{
	const struct scene *scene = &top->scene;
	uint64_t matched;
	int error;

	if (top->is_typing || *scene->query) {
		error = scene_weigh_matches(scene, &matched);
		if (error)
			return error;
		paint(LINES - 1, 0, COLS - 1, A_NORMAL, "/%s%s  %.1f%% matched%s; Esc clears",
		      scene->query, top->is_typing ? "_" : "",
		      kstrobe_percent(matched, scene->tree.total),
		      *scene->query && !scene->search.is_valid ? " as plain text, since it is no valid pattern" : "");
	} else if (*top->warning) {
		paint(LINES - 1, 0, COLS - 1, A_BOLD, "%s", top->warning);
	} else if (top->page == PAGE_FLAME && scene->least) {
		paint(LINES - 1, 0, COLS - 1, A_BOLD,
		      "This graph is large, so it leaves out frames under %" PRIu64 " %s.  ? help",
		      scene->least, scene->tree.unit);
	} else {
		paint(LINES - 1, 0, COLS - 1, A_DIM, "%s  / search%s  r reset  ? help  q quit",
		      pages[top->page]->hint, top->feed->is_running ? "  p pause" : "");
	}
	return 0;
}

static int draw(struct top *top)
{
	int error = 0;
	size_t i;

	erase();
	draw_title(top);
	draw_tabs(top);
	for (i = 0; top->shows_help && i < ARRAY_SIZE(help); i++)
		paint(BODY_TOP + 1 + (int)i, 2, COLS, A_NORMAL, "%s", help[i]);
	if (!top->shows_help && !top->scene.tree.total)
		paint(BODY_TOP + 1, 2, COLS, A_NORMAL, "There are no samples%s.",
		      top->feed->is_running ? " yet" : "");
	else if (!top->shows_help)
		error = pages[top->page]->draw(&top->scene, &top->positions[top->page]);
	if (!error)
		error = draw_last_line(top);
	refresh();
	return error;
}

static void type(struct top *top, int key)
{
	char *query = top->scene.query;
	size_t length = strlen(query);

	if (key == KEY_BACKSPACE) {
		while (length && (query[--length] & 0xc0) == 0x80)
			;
	} else if (key == ESCAPE) {
		length = 0;
	} else if (key >= ' ' && key <= UCHAR_MAX && length + 1 < sizeof(top->scene.query)) {
		query[length++] = (char)key;
	}
	query[length] = '\0';
	top->is_typing = key != KEY_ENTER && key != ESCAPE;
	scene_set_query(&top->scene);
}

/* Each press undoes one thing. */
static void step_back(struct top *top, bool by_one_frame)
{
	struct scene *scene = &top->scene;

	if (*scene->query && !by_one_frame) {
		*scene->query = '\0';
	} else if (scene->zoom.nr && by_one_frame) {
		free(scene->zoom.at[--scene->zoom.nr]);
	} else if (scene->zoom.nr) {
		scene_clear_path(&scene->zoom);
	} else if (scene->callers_of) {
		free(scene->callers_of);
		scene->callers_of = NULL;
		top->page = PAGE_FUNCTIONS;
	}
}

static int build(struct top *top)
{
	return scene_build(&top->scene, top->feed->profile, top->page == PAGE_FLAME);
}

/* Returns 1 if it has loaded. On a slow machine, that takes no more than a fifth of the time. */
static int refresh_scene(struct top *top)
{
	uint64_t start = kstrobe_now();
	int error;

	if (top->is_paused || !top->feed->is_stale || start < top->next_load)
		return 0;
	error = top->feed->load(top->feed);
	if (!error)
		error = build(top);
	top->next_load = start + MAX(5 * (kstrobe_now() - start), NSEC_PER_SEC);
	return error ? error : 1;
}

/* A reset loads at once, because a pause that followed it would keep the old samples. */
static int reset(struct top *top)
{
	int error;

	scene_deinit(&top->scene);
	top->scene = (struct scene) { 0 };
	memset(top->positions, 0, sizeof(top->positions));
	top->is_paused = false;
	top->next_load = 0;
	error = top->feed->reset(top->feed);
	if (error)
		return error;
	error = refresh_scene(top);
	return error < 0 ? error : 0;
}

/* Terminals differ in Enter and Backspace, and a serial line may not pass arrows on. */
static int translate(int key, bool is_typing)
{
	static const int arrows[] = { KEY_LEFT, KEY_DOWN, KEY_UP, KEY_RIGHT };
	static const char letters[] = "hjkl";
	const char *letter = key > 0 && key < DELETE && !is_typing ? strchr(letters, key) : NULL;

	if (key == '\r' || key == '\n')
		return KEY_ENTER;
	if (key == '\b' || key == DELETE)
		return KEY_BACKSPACE;
	return letter ? arrows[letter - letters] : key;
}

static int press(struct top *top, int key)
{
	bool had_help = top->shows_help;

	*top->warning = '\0';
	top->shows_help = key == '?' && !had_help && !top->is_typing;
	if (top->is_typing)
		type(top, key);
	else if (key == 'q')
		top->feed->wants_quit = true;
	else if (had_help || top->shows_help)
		return 0;
	else if (key == '\t' || (key >= '1' && key < '1' + NR_PAGES))
		top->page = key == '\t' ? (top->page + 1) % NR_PAGES : (unsigned int)key - '1';
	else if (key == ESCAPE || key == KEY_BACKSPACE)
		step_back(top, key == KEY_BACKSPACE);
	else if (key == '/')
		top->is_typing = true;
	else if (key == ' ' || key == 'p')
		top->is_paused = !top->is_paused && top->feed->length;
	else if (key == REDRAW)
		clearok(curscr, TRUE);
	else if (key == 'e' || key == 'r')
		return key == 'e' ? scene_next_event(&top->scene) : reset(top);
	else
		return pages[top->page]->press(&top->scene, &top->positions[top->page], key,
					       &top->page);
	return 0;
}

static bool only_moves(int key)
{
	return key >= KEY_MIN && key != KEY_ENTER && key != KEY_BACKSPACE;
}

/* Returns 1 if any key was pressed, or else 0 or a negative errno. */
static int take_keys(struct top *top)
{
	int key, error = 0, any = 0;

	for (; !error && !top->feed->wants_quit && (key = getch()) != ERR; any = 1) {
		bool was_typing = top->is_typing;

		key = translate(key, was_typing);
		if (key != KEY_RESIZE)
			error = press(top, key);
		if (!error && !was_typing && !only_moves(key))
			error = build(top);
	}
	return error ? error : any;
}

/* Takes what has happened since the last turn, and draws again if anything has changed. */
static int take_turn(struct top *top)
{
	int pressed, loaded, error = top->feed->work(top->feed);

	if (error)
		return error;
	pressed = take_keys(top);
	if (pressed < 0)
		return pressed;
	loaded = refresh_scene(top);
	if (loaded < 0)
		return loaded;
	return pressed || loaded ? draw(top) : 0;
}

static int loop(struct top *top)
{
	struct feed *feed = top->feed;
	int error = build(top);

	if (!error)
		error = draw(top);
	top->next_load = kstrobe_now() + NSEC_PER_SEC / 2;
	while (!error && !feed->wants_quit) {
		struct pollfd watched[] = {
			{ .fd = STDIN_FILENO, .events = POLLIN },
			{ .fd = feed->fds[0], .events = POLLIN },
			{ .fd = feed->fds[1], .events = POLLIN },
		};

		poll(watched, ARRAY_SIZE(watched), FEED_WORK_MS);
		if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
			break;
		error = take_turn(top);
	}
	return error;
}

int top_show(struct feed *feed)
{
	struct top top = { .feed = feed };
	const char *terminal = getenv("TERM");
	SCREEN *screen;
	int error;

	setlocale(LC_CTYPE, "");
	/* A board may have no entry for the terminal at the other end of its line. */
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		screen = newterm("vt100", stdout, stdin);
	if (!screen)
		return kstrobe_fail(-ENOTTY, "terminfo has neither '%s' nor vt100; install it, %s",
				    terminal ? terminal : "", "or set TERM");
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_MS);
	curs_set(0);
	paint_init();
	kstrobe_set_warning_handler(keep_warning, &top);

	error = loop(&top);

	kstrobe_set_warning_handler(NULL, NULL);
	endwin();
	delscreen(screen);
	scene_deinit(&top.scene);
	return error;
}
