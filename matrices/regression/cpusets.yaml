# Partitions. On the audited kernel, the model of cpusets checks every file after each of these steps,
# so a test reads only what it is about. The promises are those of cgroup-v2.rst, under "Cpuset".
covers: [cpuset, partition, xcpus, effective_cpus, isolated]
anchors:
  napper: &napper {run: cpuburner --run 100us --every 10ms, background: true}
  partitions: &partitions
    tags: [cpusets, quick]
    needs: {files: [a/cpuset.cpus.exclusive]}
    sample: 0
  root: &root /sys/fs/cgroup/cpuset.cpus.effective

tests:
  local-partitions-nest:
    <<: *partitions
    title: a partition takes its CPUs from its parent, follows writes, and gives them back
    promise: cgroup-v2.rst, cpuset.cpus.partition
    cgroups: {a: {cpus: 1-3}, a/b: {cpus: 2-3}, a/rest: {cpus: 1-3}, other: {cpus: 0}}
    jobs: {inner: {<<: *napper, cgroup: a/b}, beside: {<<: *napper, cgroup: a/rest}, outside: *napper}
    steps:
      - sleep: 30ms
      - {write: a/rest/cpuset.cpus, value: 1}
      - {write: a/cpuset.cpus.partition, value: root}
      - {write: a/b/cpuset.cpus.partition, value: isolated}
      - {read: *root, expect: 0}
      - {read: a/cpuset.cpus.effective, expect: 1}
      - {read: /sys/fs/cgroup/cpuset.cpus.isolated, expect: 2-3}
      - {write: a/b/cpuset.cpus, value: 3}
      - {read: a/cpuset.cpus.effective, expect: 1-2}
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {write: a/cpuset.cpus.partition, value: member}
      - {read: a/b/cpuset.cpus.partition, matches: ^root invalid}
      - {read: *root, expect: 0-3}

  remote-partitions-take-from-the-root:
    <<: *partitions
    title: a remote partition takes its CPUs from the root, and has no partition above it
    promise: cgroup-v2.rst, all the ancestors of a remote partition cannot be a partition root
    cgroups: {a: {cpuset.cpus.exclusive: 2-3}, a/b: {cpuset.cpus.exclusive: 2-3}, a/b/c: {cpus: 3}}
    jobs: {inner: {<<: *napper, cgroup: a/b/c}, outside: *napper}
    steps:
      - sleep: 30ms
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {read: *root, expect: 0-1}
      - {write: a/cpuset.cpus.partition, value: root}
      - {read: a/cpuset.cpus.partition, matches: ^root invalid}
      - {write: a/cpuset.cpus.partition, value: member}
      - {write: a/b/cpuset.cpus.exclusive, value: 3}
      - {read: *root, expect: 0-2}
      - {write: a/b/cpuset.cpus.partition, value: isolated}
      - {read: /sys/fs/cgroup/cpuset.cpus.isolated, expect: 3}
      - {write: a/b/cpuset.cpus.partition, value: member}
      - {read: *root, expect: 0-3}

  exclusive-cpus-have-one-owner:
    <<: *partitions
    title: siblings cannot claim the same CPU, and a partition cannot take the last one from tasks
    promise: cgroup-v2.rst, the exclusivity rule
    cgroups: {a: {cpuset.cpus.exclusive: 1-2}, b: {cpus: 0-3}}
    jobs: {outside: *napper}
    steps:
      - sleep: 30ms
      - {write: b/cpuset.cpus.exclusive, value: 2-3, errno: EINVAL}
      - {write: a/cpuset.cpus.exclusive, value: "\n"}
      - {write: b/cpuset.cpus.partition, value: root}
      - {read: b/cpuset.cpus.partition, matches: ^root invalid}
      - {read: *root, expect: 0-3}

  partitions-follow-hotplug:
    <<: *partitions
    title: a partition is invalid while it would have tasks and no CPU
    promise: cgroup-v2.rst, hotplug can cause a valid partition root to become invalid and vice versa
    axes: {kind: {local: a, remote: a/b}}
    cgroups: {a: {cpuset.cpus.exclusive: 2-3}, a/b: {cpuset.cpus.exclusive: 2-3}}
    jobs: {inner: {<<: *napper, cgroup: a/b}, outside: *napper}
    steps:
      - sleep: 30ms
      - {write: "${kind}/cpuset.cpus.partition", value: root}
      - offline: 3
      - {read: a/b/cpuset.cpus.effective, expect: 2}
      - {write: "${kind}/cpuset.cpus.partition", value: isolated}
      # The last CPU of a root domain may be refused for its fair server's bandwidth. The model knows
      # what must follow in either case.
      - {offline: 2, may_fail: true}
      - {write: "${kind}/cpuset.cpus.partition", value: member}
      - online: 2-3

  # A local partition makes 6.12 warn here (docs/findings.md).
  root-keeps-a-cpu:
    <<: *partitions
    title: a remote partition gives its CPUs back when the root loses its last
    promise: cgroup-v2.rst, hotplug can cause a valid partition root to become invalid
    cgroups: {a: {cpuset.cpus.exclusive: 0-2}, a/b: {cpuset.cpus.exclusive: 0-2}}
    jobs: {inner: {<<: *napper, cgroup: a/b}, outside: *napper}
    steps:
      - sleep: 30ms
      - {write: a/b/cpuset.cpus.partition, value: isolated}
      - {write: a/b/cpuset.cpus.partition, value: root}
      - {read: *root, expect: 3}
      - {offline: 3, may_fail: true}
      - {read: *root, matches: ^(0-2|3)$}
      - {write: a/b/cpuset.cpus.partition, value: member}
      - online: 3
      - {read: *root, expect: 0-3}

  removed-partition-frees-its-cpus:
    <<: *partitions
    title: the CPUs of a removed partition can go to another at once, and stay there
    promise: cgroup-v2.rst, a partition has exclusive access to its CPUs
    cgroups: {a: {cpus: 2-3}, b: {cpus: 0, deferred: true}}
    steps:
      - {write: a/cpuset.cpus.partition, value: isolated}
      - create: b
      - remove: a
      - set: {b: {cpus: 2-3, cpuset.cpus.partition: root}}
      - sleep: 100ms
      - {read: b/cpuset.cpus.partition, expect: root}
      - {read: *root, expect: 0-1}

  nested-partitions-follow-hotplug:
    <<: *partitions
    title: partitions within a partition are resized while some of their CPUs are offline
    promise: cgroup-v2.rst, cpuset.cpus.exclusive.effective does not depend on which CPUs are online
    tags: [cpusets]
    guest: {vcpus: 6}
    cgroups: {a: {cpus: 1-5}, a/b: {cpus: 3-5}, a/rest: {}, a/rest/leaf: {cpus: 0-5}}
    jobs: {inner: {<<: *napper, cgroup: a/b}, beside: {<<: *napper, cgroup: a/rest/leaf}, outside: *napper}
    steps:
      - sleep: 30ms
      - {write: a/cpuset.cpus.partition, value: root}
      - {write: a/b/cpuset.cpus.partition, value: isolated}
      - offline: [2, 5]
      - {write: a/b/cpuset.cpus, value: 3-4}
      - {read: a/cpuset.cpus.effective, expect: 1}
      - {write: a/cpuset.cpus, value: 1-4}
      - {read: *root, expect: 0}
      - online: [2, 5]
      - {read: *root, expect: "0,5"}
      - {read: a/rest/leaf/cpuset.cpus.effective, expect: 1-2}
      - {write: a/b/cpuset.cpus, value: 2-4}
      - {write: a/b/cpuset.cpus.partition, value: member}
      - {read: a/rest/leaf/cpuset.cpus.effective, expect: 1-4}

  partitions-leave-isolcpus-alone:
    <<: *partitions
    title: a CPU that was isolated at boot joins no domain when partitions come and go
    promise: kernel-parameters.txt, isolcpus
    tags: [cpusets]
    guest: {cmdline: isolcpus=3}
    cgroups: {a: {cpus: 2}}
    jobs: {work: {run: cpuburner -t 4, background: true, cpus: 0-1}}
    steps:
      - sleep: 30ms
      - {write: a/cpuset.cpus.partition, value: root}
      - {tune: work, cpus: "0,1,3"}
      - {window: beside, for: 300ms}
      - {write: a/cpuset.cpus.partition, value: isolated}
      - {write: a/cpuset.cpus.partition, value: member}
    accept: [always beside.system.cpu.3.idle > 90%]

  memory-nodes-follow-the-parent:
    title: a cpuset and its tasks have the nodes that it asks for and its parent has
    promise: cgroup-v2.rst, cpuset.mems.effective
    tags: [cpusets]
    needs: {files: [a/cpuset.mems]}
    guest: {topology: {nodes: 2}}
    cgroups: {a: {cpuset.mems: 0-1}, a/b: {}}
    jobs: {work: {<<: *napper, cgroup: a/b}}
    steps:
      - sleep: 30ms
      - each: {change: [{in: a, asks: 1, gets: 1}, {in: a/b, asks: 0, gets: 1}, {in: a, asks: 0-1, gets: 0}]}
        steps:
          - {write: "${change.in}/cpuset.mems", value: "${change.asks}"}
          - {read: a/b/cpuset.mems.effective, expect: "${change.gets}"}
          - {read: "/proc/{pid}/status", job: work, key: "Mems_allowed_list:", expect: "${change.gets}"}

  affinity-returns-with-the-cpus:
    title: a task's own mask is narrowed by its cpuset, and counts again when that widens
    promise: sched_setaffinity(2); cpuset(7), the two masks are intersected
    tags: [cpusets]
    needs: {files: [fenced/cpuset.cpus]}
    cgroups: {fenced: {cpus: 0-3}}
    jobs: {work: {<<: *napper, cgroup: fenced, cpus: 1-2}}
    steps:
      - sleep: 30ms
      - set: {fenced: {cpus: 2-3}}
      - {read: "/proc/{pid}/status", job: work, key: "Cpus_allowed_list:",
         expect: {if: &remembers {source: kernel/sched/core.c, has: SCA_USER \|}, then: 2, else: 2-3}}
      - set: {fenced: {cpus: 0-3}}
      - {read: "/proc/{pid}/status", job: work, key: "Cpus_allowed_list:", expect: {if: *remembers, then: 1-2, else: 0-3}}
