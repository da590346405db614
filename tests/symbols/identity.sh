# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The board's half of names-identity.bats. Each case saves a session of its own.
set -e
LONG=30000000 SHORT=10000000

# Leaves a copy of the old build stopped before its work, as process $held.
hold_old_build() {
	cp old/app /tmp/app
	HOLD=1 /tmp/app $LONG &
	held=$!
	until grep -q stopped /proc/$held/status; do usleep 100; done
}

finish_with_new_build() {
	kill -CONT $held
	wait $held
	/tmp/app $SHORT
}

hold_old_build
rm /tmp/app
cp new/app /tmp/app
opcontrol --start --event=CPU_CYCLES:25000:0:0:1 --separate=thread --session-dir=/out/session
finish_with_new_build
opcontrol --save=deleted

hold_old_build
cp new/app /tmp/next
mv /tmp/next /tmp/app
finish_with_new_build
opcontrol --save=upgraded

# overwrite NAME: both builds in turn, through one inode.
overwrite() {
	cat "old/$1" >"/tmp/$1"
	chmod +x "/tmp/$1"
	"/tmp/$1" $LONG
	cat "new/$1" >"/tmp/$1"
	"/tmp/$1" $SHORT
}
overwrite app
opcontrol --save=overwritten
overwrite plain
opcontrol --save=no-build-id

mkdir -p /mnt/jail/tmp
cp old/app /mnt/jail/tmp/app
chroot /mnt/jail /tmp/app $LONG
/tmp/app $SHORT
opcontrol --save=chroot

unshare -mpf sh -c "mount -t tmpfs none /tmp && cp old/app /tmp/app && /tmp/app $LONG"
/tmp/app $SHORT
opcontrol --save=container

mkdir /mnt/layers /mnt/merged
mount -t tmpfs none /mnt/layers
mkdir /mnt/layers/upper /mnt/layers/work
mount -t overlay -o lowerdir=/work/old,upperdir=/mnt/layers/upper,workdir=/mnt/layers/work none /mnt/merged
/mnt/merged/app $LONG
cat new/app >/mnt/merged/app
/mnt/merged/app $SHORT
umount /mnt/merged
opcontrol --save=overlay

# Once past 300, pids start again from there.
echo 299 >/proc/sys/kernel/ns_last_pid
echo 320 >/proc/sys/kernel/pid_max
for _ in $(seq 30); do
	old/app $((LONG / 10)) &
	echo $! >>/out/pids
	wait $!
	new/app $((SHORT / 10))
done
echo 32768 >/proc/sys/kernel/pid_max
opcontrol --save=reused-pids
opcontrol --shutdown
