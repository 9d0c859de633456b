# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Boots a guest on the job in $RUN/job, and watches over it until it ends.

BOOT_SECONDS=180
BOARD_APPLETS=(base64 cat chroot cp grep gzip head insmod ls md5sum mkdir mknod mount reboot rmmod
	sed sh sleep switch_root touch umount)

# The initramfs has busybox, and the drivers that reach the host's directories.
make_initramfs() {
	local tree=$RUN/initramfs module

	mkdir -p "$tree"/{dev,modules}
	cp "$ROOT/bin/busybox" "$TOP/tools/guest/init" "$tree"
	for module in virtio_pci virtio_console 9pnet_virtio 9p; do
		modprobe -q -C /dev/null -d "$KERNEL_DIR" -S "$(kernel_release)" --show-depends \
			"$module" || true
	done | sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++' |
		while read -r module; do
			cp "$module" "$tree/modules"
			echo "${module##*/}"
		done >"$tree/modules/order"
	pack_initramfs
}

pack_initramfs() {
	(cd "$RUN/initramfs" && find . | cpio --quiet -o -H newc -R 0:0) >"$RUN/initramfs.cpio"
}

# In a QEMU option, a comma in a value is written twice.
escape() {
	echo "${1//,/,,}"
}

# export_dir TAG DIR [OPTIONS]
export_dir() {
	QEMU+=(-virtfs "local,mount_tag=$1,path=$(escape "$2"),security_model=none,multidevs=remap${3:-}")
}

add_nodes() {
	local node cpus=$((OPT_SMP / OPT_NODES))

	QEMU+=(-smp "sockets=$OPT_NODES,cores=$cpus")
	for ((node = 0; node < OPT_NODES; node++)); do
		QEMU+=(-object "memory-backend-ram,id=node$node,size=$((OPT_MEM / OPT_NODES))M"
			-numa "node,memdev=node$node,cpus=$((node * cpus))-$(((node + 1) * cpus - 1))")
	done
}

add_machine() {
	local cpu=${OPT_CPU:-$KERNEL_CPU} quicker

	if [[ $KERNEL_ARCH == x86_64 ]]; then
		QEMU=(qemu-system-x86_64 -M q35)
		CONSOLE=ttyS0 quicker=la57=off,erms=off,fsrm=off
		# With many CPUs, QEMU 7.2 can leave stray bits in the flags after cmpxchg16b, and crash the guest.
		((OPT_SMP <= 8)) || quicker+=,cx16=off
	else
		QEMU=(qemu-system-aarch64 -M "virt,gic-version=3${OPT_MTE:+,mte=on}")
		CONSOLE=ttyAMA0 quicker=pauth-impdef=on,sve=off,sme=off,lpa2=off
	fi
	# These features make a guest several times slower. "max," with any option keeps them.
	[[ $cpu != max || $OPT_KVM ]] || cpu=max,$quicker
	QEMU+=(-cpu "$cpu" -smp "$OPT_SMP" -m "$OPT_MEM" -nodefaults -display none -nic none -no-reboot)
	((OPT_NODES == 1)) || add_nodes
	[[ -z $OPT_KVM ]] || QEMU+=(-accel kvm)
	# With a thread for each CPU, QEMU can go on running code that another CPU has replaced, such
	# as a breakpoint, or the copy of an instruction that a uprobe steps.
	[[ $OPT_KVM || $OPT_PARALLEL ]] || QEMU+=(-accel "tcg,thread=single")
	if [[ $OPT_SKIP_IDLE ]]; then
		QEMU+=(-icount "shift=0,sleep=off")
	elif [[ $OPT_ICOUNT ]]; then
		QEMU+=(-icount "shift=0,sleep=on")
	fi
	[[ -z $OPT_PLUGIN ]] || QEMU+=(-plugin "$(escape "$OPT_PLUGIN"),share=$(escape "$OPT_SHARE")")
	[[ -z $OPT_GDB ]] || QEMU+=(-gdb tcp:127.0.0.1:1234 -S)
}

# The command's two streams reach ours through a virtio port and a FIFO each.
add_streams() {
	local stream

	QEMU+=(-device virtio-serial-pci)
	for stream in stdout stderr; do
		mkfifo "$RUN/$stream"
		QEMU+=(-chardev "file,id=$stream,path=$(escape "$RUN/$stream")"
			-device "virtserialport,chardev=$stream,name=$stream")
	done
	# If our reader goes away, keep draining, so that the guest can finish.
	{ cat || cat >/dev/null; } <"$RUN/stdout" &
	RELAYS=($!)
	{ cat >&2 || cat >/dev/null; } <"$RUN/stderr" &
	RELAYS+=($!)
}

# If 9P cannot allocate the message that closes a file, it reuses a number that QEMU still holds, and
# the root stops working. So every slab but those is marked for failslab's cache-filter.
failing_slabs() {
	! grep -qsx CONFIG_FAILSLAB=y "$KERNEL_DIR/build/.config" ||
		echo 'slub_debug=A;-,p9_req_t,kmalloc-4k,radix_tree_node'
}

add_kernel() {
	add_machine
	QEMU+=(-kernel "$KERNEL_DIR/image" -initrd "$RUN/initramfs.cpio" -append
		"console=$CONSOLE panic=-1 oops=panic loglevel=5 ${OPT_GDB:+nokaslr} $(failing_slabs) $OPT_APPEND")
}

compose_qemu() {
	add_kernel
	export_dir root "$ROOT" ,readonly=on
	export_dir modules "$KERNEL_DIR/lib/modules" ,readonly=on
	export_dir job "$RUN/job"
	export_dir compat "$(compat_path "$KERNEL_ARCH")" ,readonly=on
	[[ $OPT_ONE_JDK ]] || export_dir jdks "$(jdks_path "$KERNEL_ARCH")" ,readonly=on
	[[ -z $OPT_SHARE ]] || export_dir share "$OPT_SHARE"
}

# A write to a FIFO sets its time, as it does a file's.
is_silent() {
	((OPT_SILENCE)) && [[ -p $RUN/stdout && -e $RUN/job/booted &&
		-z $(find "$RUN"/{stdout,stderr,job/booted} -newermt "-$OPT_SILENCE seconds") ]]
}

# Sets VERDICT if the guest had to be ended.
watch_guest() {
	local start=$SECONDS round=0

	while kill -0 "$QEMU_PID" 2>/dev/null; do
		if ((OPT_TIMEOUT && SECONDS - start > OPT_TIMEOUT)); then
			VERDICT="timed out after $OPT_TIMEOUT s"
		elif [[ ! -e $RUN/job/booted && -z $OPT_GDB ]] && ((SECONDS - start > BOOT_SECONDS)); then
			VERDICT="the guest did not boot in $BOOT_SECONDS s"
		elif ((++round % 50 == 0)) && [[ $(find "$RUN/console.log" -size +2M) ]]; then
			VERDICT="the kernel floods its console"
		elif ((round % 50 == 0)) && is_silent; then
			VERDICT="timed out after $OPT_SILENCE s of silence"
		fi
		[[ -z $VERDICT ]] || kill -KILL "$QEMU_PID"
		sleep 0.1
	done
}

stop_guest() {
	kill "${QEMU_PID:-}" "${RELAYS[@]}" 2>/dev/null || true
}

run_qemu() {
	"${QEMU[@]}" -serial "file:$RUN/console.log" </dev/null >"$RUN/qemu.log" 2>&1 &
	QEMU_PID=$!
	watch_guest 2>/dev/null
	if ! wait "$QEMU_PID" 2>/dev/null && [[ -z $VERDICT ]]; then
		VERDICT="QEMU failed: $(tail -n 1 "$RUN/qemu.log")"
	fi
	QEMU_PID=''
}

run_guest() {
	local stream

	make_initramfs
	compose_qemu
	add_streams
	run_qemu
	# Release a relay whose FIFO QEMU never opened.
	for stream in stdout stderr; do
		: <>"$RUN/$stream"
	done
	wait "${RELAYS[@]}" || true
	RELAYS=()
}

# The guest ends by rebooting, and has only its console to speak through.
run_board() {
	local tree=$RUN/initramfs applet

	cp -a "$OPT_SHARE" "$tree"
	cp -a "$(guest_build_dir "$KERNEL_NAME")/bundle" "$tree/kstrobe"
	mkdir -p "$tree"/{bin,proc,sys}
	[[ -e $tree/bin/busybox ]] || cp "$ROOT/bin/busybox" "$tree/bin"
	for applet in "${BOARD_APPLETS[@]}"; do
		ln -s busybox "$tree/bin/$applet"
	done
	pack_initramfs
	# Debian's kernels would set aside most of a board's memory for devices.
	OPT_APPEND="cma=0 swiotlb=1 PATH=/bin $OPT_APPEND"
	add_kernel
	: >"$RUN/job/booted"
	run_qemu
	tr -d '\r' <"$RUN/console.log"
	echo 0 >"$RUN/job/status"
}

run_guest_shell() {
	make_initramfs
	compose_qemu
	"${QEMU[@]}" -serial chardev:console \
		-chardev "stdio,id=console,signal=off,logfile=$(escape "$RUN/console.log")" ||
		VERDICT="QEMU failed"
}
