# SPDX-License-Identifier: GPL-2.0
# Debian packages of any suite and architecture, unpacked into the cache.
# The machine's own package database is never touched.

# Package lists go stale: the archive drops a version once it is replaced.
LISTS_MAX_AGE_MINUTES=720
# The release that a board's programs come from.
PROGRAM_SUITE=bookworm

# debian_mirror LABEL: the machine's own source for that archive.
debian_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

debian_sources() {
	local suite=$1 main security
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	main=$(debian_mirror Debian)
	security=$(debian_mirror Debian-Security)
	[[ $main ]] || die "apt knows no Debian mirror: run apt-get update"
	echo "deb $key $main ${suite%-backports} main"
	[[ $suite != *-backports ]] || echo "deb $key $main $suite main"
	[[ $suite != bookworm || ! $security ]] || echo "deb $key $security $suite-security main"
}

# debian_apt SUITE ARCH TOOL ARG...: apt-get or apt-cache on private state.
debian_apt() {
	local suite=$1 arch=$2 tool=$3 state=$CACHE/apt/$1-$2
	shift 3
	local options=(
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o "Dir::State=$state" -o "Dir::State::Lists=$state/lists"
		-o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache"
		-o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Cache::srcpkgcache=srcpkgcache.bin
		-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
		-o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=1
		-o "APT::Sandbox::User=$(id -un)"
	)
	[[ $suite != *-backports ]] || options+=(-o "APT::Default-Release=$suite")
	mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
	(
		flock 8
		if [[ ! $(find "$state" -maxdepth 1 -name updated -mmin "-$LISTS_MAX_AGE_MINUTES") ]]; then
			say "reading the package list of $suite/$arch"
			debian_sources "$suite" >"$state/sources.list"
			[[ $arch != source ]] || sed -i 's/^deb/deb-src/' "$state/sources.list"
			: >"$state/status"
			logged "$state/log" apt-get "${options[@]}" --error-on=any update
			touch "$state/updated"
		fi
	) 8>"$state/lock"
	"$tool" "${options[@]}" "$@"
}

# debian_depends SUITE ARCH PACKAGE PATTERN: its direct dependencies that match.
debian_depends() {
	debian_apt "$1" "$2" apt-cache depends "$3" | awk -v want="$4" '$1 ~ /Depends:/ && $2 ~ want { print $2 }'
}

# debian_unpack DIR SUITE ARCH PACKAGE...: exactly these packages.
debian_unpack() {
	local dir=$1 suite=$2 arch=$3 downloads deb
	shift 3
	say "fetching for $suite/$arch: $*"
	downloads=$(mktemp -d "$CACHE/download.XXXXXX")
	(cd "$downloads" && debian_apt "$suite" "$arch" apt-get -qq download "$@")
	for deb in "$downloads"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -C "$dir" -x --keep-directory-symlink \
			--exclude=./usr/share/{doc,man,locale,info,lintian} --exclude='./usr/lib/*/gconv'
	done
	rm -rf "$downloads"
}

# debian_source DIR PACKAGE: its upstream source, without Debian's patches.
debian_source() {
	say "fetching the source of $2"
	(cd "$1" && debian_apt bookworm source apt-get -qq source --download-only "$2" &&
		tar --strip-components=1 -xf "$(find . -name '*.orig.tar.*' ! -name '*.asc')")
}

# An absolute link would lead out of the tree when the host follows it.
make_links_relative() {
	local link
	find "$1" -type l -lname '/*' | while read -r link; do
		ln -sfn "$(realpath -ms --relative-to="${link%/*}" "$1$(readlink "$link")")" "$link"
	done
}

fill_with_libraries() {
	local dir=$1 arch=$2 libraries
	shift 2
	libraries=$(debian_apt "$PROGRAM_SUITE" "$arch" apt-get -s --no-install-recommends install "$@" |
		awk '$1 == "Inst" && $2 ~ /^(lib|zlib)/ { print $2 }')
	# shellcheck disable=SC2046
	debian_unpack "$dir" "$PROGRAM_SUITE" "$arch" $(printf '%s\n' "$@" "$libraries" | sort -u)
	make_links_relative "$dir"
}

# debian_tree ARCH PACKAGE...: print a tree of the packages and their libraries.
debian_tree() {
	cached "trees/$1-$2-$(echo "$*" | digest)" fill_with_libraries "$@"
}
