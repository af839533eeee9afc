#!/usr/bin/env bash
# Installs the programs that the real node needs, from Debian and conda-forge. It needs root and micromamba.
set -euo pipefail

fail() { echo "$1" >&2; exit 1; }
[ "$(id -u)" = 0 ] || fail "The real node needs root; run this as root."

missing=()
for pair in containerd:containerd catatonit:catatonit nft:nftables ip:iproute2 nsenter:util-linux hey:hey wget:wget curl:curl; do
	command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
fi

prefix=/var/cache/pennant/node
packages=(kubernetes-node=1.34.3 crun=1.27 cni-plugins=1.3.0 coredns=1.8.4 traefik=3.7.1)
if [ "$(cat "$prefix/packages" 2>/dev/null)" != "${packages[*]}" ]; then
	command -v micromamba >/dev/null || fail "micromamba is not on PATH; install it, and run this again."
	rm -rf "$prefix"
	(umask 022 && micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}")
	echo "${packages[*]}" >"$prefix/packages"
fi
