# The title is the verdict that each test must get, and what the report must name.
guest: {vcpus: 1, resolution: coarse}
trials: 1
anchors:
  prints: &prints
    jobs: {j: {script: "for n in ${numbers}; do echo n $n; done", metrics: {n: {pattern: 'n (\S+)'}}}}
tests:
  printed-twice: {<<: *prints, params: {numbers: 900 1}, accept: [always j.n < 10], title: fail}
  huge:
    {<<: *prints, params: {numbers: 1.79769e+308}, trials: 3, accept: [always j.n > 0], title: pass}
  plus-percent:
    <<: *prints
    arms: {before: {params: {numbers: 1000}}, after: {params: {numbers: 1010}}}
    accept: [always after.j.n > before.j.n + 5%]
    title: fail
  minus-percent:
    <<: *prints
    arms: {before: {params: {numbers: 1000}}, after: {params: {numbers: 990}}}
    accept: [always after.j.n >= before.j.n - 5%]
    title: pass
  skipped-given:
    <<: *prints
    params: {numbers: 1}
    given: [{check: always j.n > 100, needs: kvm}]
    accept: [always j.n < 10]
    title: "skip: given was not checked"
  refused-by-both:
    cgroups: {group: {}}
    steps: [{write: group/cpu.weight, value: 0}]
    accept: [always system.elapsed < 1s]
    title: "error: base refuses it too"
  emulated-speed:
    jobs: {j: {run: ping-pong --time 50ms}}
    accept: [always j.round_trips_per_second > 1]
    title: pass
  server-is-put-back:
    guest: {vcpus: 2}
    jobs: {hog: {run: cpuburner, background: true, cpus: 1}}
    steps: [{sleep: 30ms}, {write: /sys/kernel/debug/sched/fair_server/cpu1/period, value: 500000000}]
    splats: {allow: ['WARNING.* (task_non_contending|dl_rq_change_utilization)']}  # At a write to an idle server.
    accept: [always system.elapsed < 1s]
    title: pass
