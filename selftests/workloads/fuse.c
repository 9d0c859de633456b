// SPDX-License-Identifier: GPL-2.0-only
/*
 * Mounts a file system of one user's own, as fusermount does for an AppImage, and serves it in the
 * background until it is unmounted. Whatever name is looked up in it has the contents of FILE.
 * usage: fuse DIRECTORY FILE UID
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define NOT_IMPLEMENTED	38	/* the errno that FUSE wants for that */
#define PROGRAM_NODE	2
#define MAX_READ	(128 << 10)

static int device, file;

static void reply(const struct fuse_in_header *request, int error, void *data, size_t size)
{
	struct fuse_out_header header = {
		.len = sizeof(header) + size, .error = error, .unique = request->unique,
	};
	struct iovec parts[] = { { &header, sizeof(header) }, { data, size } };

	if (writev(device, parts, 2) < 0 && errno != ENOENT)
		err(1, "writev");
}

static struct fuse_attr attributes_of(uint64_t node)
{
	return (struct fuse_attr) {
		.ino = node, .size = lseek(file, 0, SEEK_END), .nlink = 1, .uid = getuid(),
		.mode = (node == FUSE_ROOT_ID ? S_IFDIR : S_IFREG) | 0700,
	};
}

static void serve(const struct fuse_in_header *request)
{
	const struct fuse_read_in *range = (const void *)(request + 1);
	static char contents[MAX_READ];

	switch (request->opcode) {
	case FUSE_INIT:
		reply(request, 0, &(struct fuse_init_out) {
			.major = 7, .minor = 23, .max_readahead = MAX_READ, .max_write = 4096,
		}, sizeof(struct fuse_init_out));
		break;
	case FUSE_LOOKUP:
		reply(request, 0, &(struct fuse_entry_out) {
			.nodeid = PROGRAM_NODE, .attr = attributes_of(PROGRAM_NODE),
		}, sizeof(struct fuse_entry_out));
		break;
	case FUSE_GETATTR:
		reply(request, 0, &(struct fuse_attr_out) { .attr = attributes_of(request->nodeid) },
		      sizeof(struct fuse_attr_out));
		break;
	case FUSE_OPEN:
		reply(request, 0, &(struct fuse_open_out) { 0 }, sizeof(struct fuse_open_out));
		break;
	case FUSE_READ:
		reply(request, 0, contents, pread(file, contents, range->size, range->offset));
		break;
	case FUSE_FORGET:
	case FUSE_BATCH_FORGET:
	case FUSE_INTERRUPT:
		break;
	default:
		reply(request, -NOT_IMPLEMENTED, NULL, 0);
	}
}

int main(int argc, char **argv)
{
	static uint64_t request[FUSE_MIN_READ_BUFFER];
	char options[128];
	int id;

	if (argc != 4)
		errx(2, "usage: fuse DIRECTORY FILE UID");
	id = atoi(argv[3]);
	device = open("/dev/fuse", O_RDWR);
	file = open(argv[2], O_RDONLY);
	snprintf(options, sizeof(options), "fd=%d,rootmode=40000,user_id=%d,group_id=%d,max_read=%d",
		 device, id, id, MAX_READ);
	if (file < 0 || mount("program", argv[1], "fuse", MS_NOSUID | MS_NODEV, options) ||
	    setgid(id) || setuid(id) || daemon(0, 0))
		err(1, "%s", argv[1]);
	while (read(device, request, sizeof(request)) > 0 || errno != ENODEV)
		serve((const void *)request);
	return 0;
}
