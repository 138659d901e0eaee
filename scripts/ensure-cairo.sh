#!/bin/sh
# CairoSVG needs the system's Cairo. Install it where that takes no password, or else say how.
set -u
python=$1
has() { command -v "$1" >/dev/null 2>&1; }
works() { "$python" -c "import cairosvg" 2>/dev/null; }

works && exit 0

as_root=sudo
[ "$(id -u)" = 0 ] && as_root=
if has apt-get; then
    install="$as_root apt-get update && $as_root apt-get install -y libcairo2"
elif has dnf; then
    install="$as_root dnf install -y cairo"
elif has pacman; then
    install="$as_root pacman -S --noconfirm cairo"
elif has brew; then
    install="brew install cairo" as_root=
else
    echo "The Cairo library is missing. Install your system's package of it: see cairographics.org/download" >&2
    exit 1
fi

if [ -z "$as_root" ] || sudo -n true 2>/dev/null; then
    echo "Installing the Cairo library: $install"
    sh -c "$install" && works && exit 0
fi
echo "The Cairo library is missing. Install it with: $install" >&2
has brew && echo "Then: export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib" >&2
exit 1
