# One test for each way in which a kernel can go wrong. The title is the verdict that it must get,
# and what the report must name.
version: 1
kernels:
  subject: {patches: inject.patch}
  buggy: {like: subject, base: none}
  checked: {like: subject, config: debug}
  unchanged: {like: subject, base: subject}
guest: {vcpus: 2, resolution: coarse}
trials: 1

anchors:
  injected: &injected
    cgroups: {group: {}}
    steps:
      - {write: group/cpu.weight, value: "${weight}"}
      - {read: group/cpu.weight, expect: "${weight}"}
  # A guest that dies takes the rest of its boot with it, so most of those have their own.
  alone: &alone {<<: *injected, isolate: true}

tests:
  harmless: {<<: *injected, params: {weight: 900}, tags: quick, title: "pass"}
  warning: {<<: *injected, params: {weight: 901}, tags: quick, title: "fail: WARNING in inject_fault"}
  # A parent is freed only after its children, and each takes several grace periods.
  warning-in-a-deferred-free:
    <<: *injected
    params: {weight: 913}
    tags: quick
    cgroups: {group: {}, group/child: {}, group/child/grandchild: {}}
    title: "fail: WARNING in sched_free_group_rcu"
  oops: {<<: *injected, params: {weight: 902}, tags: quick, title: "fail: NULL pointer dereference"}
  panic: {<<: *alone, params: {weight: 903}, title: "fail: not syncing: injected"}
  error-message: {<<: *injected, params: {weight: 904}, title: "fail: injected complaint"}
  allowed-message: {<<: *injected, params: {weight: 904}, splats: {allow: complaint}, title: pass}
  soft-lockup: {<<: *alone, params: {weight: 905}, title: "fail: soft lockup"}
  rcu-stall: {<<: *alone, params: {weight: 906}, title: "fail: RCU stall"}
  hung-task: {<<: *alone, params: {weight: 907}, title: "fail: hung task"}
  silent-hang: {<<: *alone, params: {weight: 908}, title: "fail: hang"}
  silent-deadlock: {<<: *alone, params: {weight: 914}, title: "fail: hang"}
  silent-halt: {<<: *alone, params: {weight: 915}, timeout: 1s, title: "fail: hang"}
  reset: {<<: *alone, params: {weight: 909}, title: "fail: reset"}
  reset-beside-spinners:
    <<: *alone
    params: {weight: 909}
    jobs: {spinners: {run: cpuburner -t 2, background: true}}
    title: "fail: reset"
  lockdep: {<<: *injected, params: {weight: 910}, kernel: checked, title: "fail: circular locking"}
  # It is packed into the same boot, where lockdep has turned itself off by then.
  lockdep-again: {<<: *injected, params: {weight: 910}, kernel: checked, title: "fail: circular locking"}
  flood: {<<: *alone, params: {weight: 911}, title: "error: flooded"}
  early-hang:
    <<: *injected
    params: {weight: 900}
    guest: {vcpus: 1, cmdline: inject_hang}
    title: "fail: hang before the first console line"
  in-the-base-too: {<<: *injected, params: {weight: 901}, kernel: unchanged, title: "pass: subject shows it too"}

  rare-crash-in-the-base:
    <<: *injected
    title: "pass: kernel BUG"
    params: {weight: 912}
    arms: {buggy: {}, cured: {kernel: base}}
    trials: {min: 4, max: 12}
    isolate: true
    given: [sometimes buggy.kernel.crashed == 1]
    accept: [cured.kernel.crashed == 0]

  denied-message:
    title: "pass: base shows it too"
    jobs: {talker: {script: "echo '<4>forbidden words' > /dev/kmsg"}}
    splats: {deny: forbidden}
    accept: [talker.exit_code == 0]
  job-crashes:
    title: "error: job 'job' was ended by SIGSEGV"
    jobs: {job: {script: "echo last words; kill -SEGV $$"}}
    accept: [job.exit_code == 0]
  job-fails:
    title: "error: job 'job' exited with status 3"
    tags: quick
    jobs: {job: {script: "echo last words; exit 3"}}
    accept: [job.exit_code == 0]
  job-hangs:
    title: "error: job 'job' did not end"
    jobs: {job: {run: cpuburner}}
    timeout: 1s
    accept: [job.exit_code == 0]
  job-prints-nonsense:
    title: "error: job 'job' printed what cannot be read"
    jobs: {job: {script: echo nonsense, parser: schbench}}
    accept: [always job.latency.p50 < 1s]
