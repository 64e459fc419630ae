#!/usr/bin/env bash
# Set-up names what is missing, and installs it only when allowed to.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# A machine with everything but gnuplot, whose apt-get and sudo only take notes.
mkdir bin
for tool in bash env grep; do ln -s "$(command -v "$tool")" bin/; done
for tool in gcc g++ cc make cmake pkg-config; do ln -s "$(type -P true)" "bin/$tool"; done
printf '#!/bin/sh\necho "$*" >>apt.log\n' >bin/apt-get
printf '#!/bin/sh\necho sudo >>apt.log; exec "$@"\n' >bin/sudo
chmod +x bin/apt-get bin/sudo
set_up=(env PATH="$PWD/bin" "$SOURCE_DIR/cmake/install-packages.sh")

expect_status 0 "${set_up[@]}" print bench
expect_text stdout "apt-get install gnuplot-nox"
expect_status 0 "${set_up[@]}" skip bench
[[ ! -e apt.log ]] || fail "apt-get ran"

expect_status 0 "${set_up[@]}" install bench
expect_text stderr "gnuplot-nox"
expect_text apt.log "install -y --no-install-recommends gnuplot-nox"
if ((EUID == 0)); then expect_no_text apt.log sudo; else expect_text apt.log sudo; fi

# An optional package that cannot be had does not keep out the rest.
rm bin/cmake
cat >bin/apt-get <<END
#!/bin/sh
case "\$*" in
*gnuplot*) exit 100 ;;
*cmake*) $(type -P ln) -s make bin/cmake ;;
esac
END
expect_status 0 "${set_up[@]}" install bench
expect_text stderr "could not be installed: gnuplot-nox"

# Not Debian, and something that the build needs is missing.
rm bin/apt-get bin/cmake
expect_status 1 "${set_up[@]}" install bench
expect_text stdout "cmake gnuplot-nox"
