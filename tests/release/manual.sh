# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Runs the blocks of a release's manual that are in /work/manual, with today's build.
set -e

# Each block of the manual gets a directory with the files and sessions that it takes for granted.
mkdir /tmp/desk /tmp/desk/build && cd /tmp/desk
for name in app server nginx orders lines walk demo /tmp/app; do cp /work/walk $name; done
for name in sysroot /root/rootfs; do ln -s / $name; done
ln -s /work/src src && ln -s "$OPROFILE_KO" oprofile.ko && ln -s new.op baseline.op
operf -g --wall --timeline -e cycles:100000 ./app
for name in previous before late; do cp -a oprofile_data/samples/current oprofile_data/samples/$name; done
for name in session copied; do cp -a oprofile_data $name; done
for block in /work/manual/*; do
	name=${block##*/}
	if ! head -n 1 "$block" | grep -q -e --shutdown; then
		opcontrol --deinit
		rm -rf /root/.oprofile /var/lib/oprofile /dev/oprofile
	fi
	cd /tmp && rm -rf block && cp -a desk block && cd block
	if grep -q '^opcontrol' "$block"; then rm -r oprofile_data; fi
	HOME=/root step "manual-$name" sh -ex "$block"
done
