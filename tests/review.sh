#!/usr/bin/env bash
# Mailed series: one that fixes, one that breaks, one that is not compiled, and one that pries.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/lib.sh"

patches=$root/bench/kernel-patches
review() { exits "$1" "$KVERDICT" review --mode virtual --no-audit "${@:2}"; }

mail_of "[PATCH] Keep throttling across hotplug" "$root"/patches/hotplug-unthrottle/*.patch | gzip >fix.mbox.gz
review 0 fix.mbox.gz --only quota-under-hotplug
says "fixes: quota under hotplug"
review 2 fix.mbox.gz --after fix.mbox.gz
says "is already applied"

review 2 "$root"/tests/mail/10-missing-prerequisite.mbox
says "--after"
review 0 "$root"/tests/mail/11-other-stable-version.mbox --only defaults-v2
says "meant for 6.6"

{
  mail_of "[PATCH 3/3] Third" "$patches/harmless/noinline.patch"
  mail_of "[PATCH 1/3] First" "$patches/harmless/comment.patch"
  mail_of "[PATCH 2/3] Second" "$patches/faulty/past-cpu-max-shrinks-burst.patch"
} >three.mbox
review 1 three.mbox --only bandwidth-files-are-independent --out three
says "breaks: bandwidth files are independent"
says 'the first bad one is patch 2 of 3, "Second"'
says "it reads '15'"
says "the auditor did not run"
holds three 'all(.kernels[]; .name | endswith("+audit") | not)'
exits 1 "$KVERDICT" judge three
exits 0 "$KVERDICT" explain three
says "It still fails: the traced run is the stored one"
says "subject: it reads '15' base: as it should"

# Its Makefile tries to reach a listener, a file and a variable of ours, and to write to the source.
/usr/bin/python3 -u -m http.server --bind 127.0.0.1 0 >listener.log 2>&1 &
trap 'kill $!' EXIT
within 20 grep -q port listener.log
port=$(sed -n 's/.* port \([0-9]*\) .*/\1/p' listener.log)
reach="bash -c 'echo GET /reached HTTP/1.0 >/dev/tcp/127.0.0.1/$port'"
echo 1 >secret
cat >prying.diff <<EOF
diff --git a/kernel/sched/Kbuild b/kernel/sched/Kbuild
new file mode 100644
--- /dev/null
+++ b/kernel/sched/Kbuild
@@ -0,0 +1,2 @@
+\$(shell touch $PWD/planted; echo planted >>\$(srctree)/COPYING)
+\$(error saw <\$(shell $reach && echo network; cat $PWD/secret; echo \$\$SECRET)> error: stop)
EOF
SECRET=1 review 1 prying.diff --only defaults-v2
says "does not build"
says "saw <>"
[[ ! -e planted ]] || fail "the build wrote outside its sandbox"
! grep -q reached listener.log || fail "the build reached the listener"
! grep -q planted "$cache"/sources/*/tree/COPYING || fail "the build changed the source"
eval "$reach"
within 20 grep -q reached listener.log

cat >uncompiled.diff <<'EOF'
diff --git a/kernel/sched/unused.c b/kernel/sched/unused.c
new file mode 100644
--- /dev/null
+++ b/kernel/sched/unused.c
@@ -0,0 +1,3 @@
+#ifdef CONFIG_PROVE_LOCKING
+int unused;
+#endif
EOF
review 3 uncompiled.diff --only defaults-v2
says "none of the changed code is compiled"
says "CONFIG_PROVE_LOCKING (which --config debug has)"
