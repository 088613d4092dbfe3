# What the scheduler's system calls accept, refuse and hand on to children.
covers: [sched/syscalls.c, setscheduler, sched_attr, setparam, getparam, checkparam, sched_fork, uclamp_validate, _nice]
anchors:
  calls: &calls
    tags: [syscalls, quick]
    trials: 1
    sample: 0
    jobs: {calls: {run: "schedcalls --do '${calls}'"}}
    accept: [calls.failed == 0]

tests:
  policies-are-checked:
    <<: *calls
    title: a policy takes only its own priorities, and a refused call changes nothing
    promise: sched_setattr(2), sched_setscheduler(2) and sched_get_priority_max(2)
    params:
      calls: >
        range policy=fifo -> min=1 max=99; range policy=rr -> min=1 max=99;
        range policy=other -> min=0 max=0; range policy=deadline -> min=0 max=0; range policy=99 -> EINVAL;
        setattr policy=fifo priority=0 -> EINVAL; setattr policy=fifo priority=100 -> EINVAL;
        setattr policy=other priority=1 -> EINVAL; setattr policy=idle priority=1 -> EINVAL;
        setattr policy=4 -> EINVAL; setattr policy=-1 -> EINVAL; setscheduler policy=-1 -> EINVAL;
        setattr flags=268435456 -> EINVAL; setattr flags=65536 -> EINVAL;
        setattr size=40 -> E2BIG; setattr pid=-1 -> EINVAL; setattr pid=30000 -> ESRCH;
        getattr -> policy=other priority=0 nice=0 flags=0

  attributes-read-back:
    <<: *calls
    title: a task's policy, priority and nice value read back, and each call keeps what it does not set
    promise: sched_setattr(2), sched_setparam(2), setpriority(2) and sched_rr_get_interval(2)
    params:
      calls: >
        setattr policy=batch nice=7; getattr -> policy=batch nice=7;
        setscheduler policy=rr priority=20; getattr -> policy=rr priority=20; interval -> time=100ms;
        setscheduler priority=30; getattr -> policy=rr priority=30;
        setscheduler policy=fifo priority=30; interval -> time=0;
        setscheduler policy=other; getattr -> policy=other priority=0 nice=7;
        setscheduler policy=fifo priority=1; setpriority nice=-3; getattr -> policy=fifo priority=1;
        setscheduler policy=other; getattr -> nice=-3;
        setpriority nice=100; getattr -> nice=19; setattr nice=-100; getattr -> nice=-20;
        setattr flags=reset nice=-20; getattr -> flags=reset; setscheduler priority=0; getattr -> flags=reset

  deadline-parameters-are-checked:
    <<: *calls
    title: a deadline task has runtime <= deadline <= period, all CPUs of its domain, and no children
    promise: sched(7) and sched-deadline.rst
    params:
      calls: >
        setattr policy=deadline runtime=5ms period=10ms -> EINVAL;
        setattr policy=deadline runtime=6ms deadline=5ms period=10ms -> EINVAL;
        setattr policy=deadline runtime=1ms deadline=11ms period=10ms -> EINVAL;
        setattr policy=deadline runtime=1023ns deadline=10ms -> EINVAL;
        setattr policy=deadline runtime=10us deadline=99us -> EINVAL;
        setattr policy=deadline runtime=1ms deadline=5s -> EINVAL;
        setattr policy=deadline runtime=1ms deadline=-1 -> EINVAL;
        setattr policy=deadline runtime=5ms deadline=10ms priority=1 -> EINVAL;
        affinity mask=3; setattr policy=deadline runtime=5ms deadline=10ms -> EPERM; affinity mask=15;
        setattr policy=deadline runtime=5ms deadline=10ms; getattr -> runtime=5ms deadline=10ms period=10ms;
        affinity mask=3 -> EBUSY; affinity -> mask=15; fork -> EAGAIN;
        setattr policy=deadline runtime=5ms deadline=10ms period=20ms flags=reclaim;
        getattr -> policy=deadline period=20ms flags=reclaim;
        setattr policy=deadline runtime=5ms deadline=10ms period=20ms flags=reset; getattr -> flags=reset;
        fork; getattr -> policy=other flags=0; sleep time=20ms

  task-clamps-are-checked:
    <<: *calls
    title: a task's clamps are within 0 and 1024, and -1 resets one
    promise: sched-util-clamp.rst, the per-task interface
    needs: {files: [/proc/sys/kernel/sched_util_clamp_min]}
    params:
      calls: >
        setattr flags=min min=1025 -> EINVAL; setattr flags=max max=1025 -> EINVAL;
        setattr flags=min min=-2 -> EINVAL; setattr flags=max max=-2 -> EINVAL;
        setattr flags=min,max min=-2 max=-2 -> EINVAL; setattr flags=min size=48 -> EINVAL;
        getattr -> min=0 max=1024;
        setattr policy=batch nice=5 flags=min,max min=200 max=600; setattr flags=keep,max max=100 -> EINVAL;
        setattr flags=keep,max max=-1; getattr -> policy=batch nice=5 min=200 max=1024;
        setattr policy=fifo priority=1; getattr -> min=200;
        setattr flags=keep,min min=-1; getattr -> policy=fifo priority=1 min=1024;
        setattr policy=other; getattr -> min=0;
        setattr flags=min min=300; fork; getattr -> min=300; setattr flags=reset; fork; getattr -> min=0

  slices-read-back:
    <<: *calls
    title: a task's own slice is within 0.1 and 100 ms, outlasts other calls, and is inherited
    promise: sched-eevdf.rst; sched_setattr() takes it as sched_runtime
    needs: {files: [/sys/kernel/debug/sched/base_slice_ns]}
    debugfs: {sched/base_slice_ns: 2000000}
    params:
      calls: >
        setattr runtime=1us; getattr -> runtime=100us; setattr runtime=1s; getattr -> runtime=100ms;
        setattr runtime=0; getattr -> runtime=2ms;
        setattr runtime=7ms; setscheduler policy=batch; setpriority nice=3; getattr -> runtime=7ms;
        fork; getattr -> runtime=7ms; setattr runtime=7ms flags=reset; fork; getattr -> runtime=2ms

  children-inherit-or-reset:
    <<: *calls
    title: a child has its parent's policy and mask, and with the reset flag none of its privileges
    promise: sched(7), resetting the policy of children; PR_SET_TIMERSLACK(2const)
    params:
      calls: >
        affinity mask=6; setattr policy=rr priority=10; fork; getattr -> policy=rr priority=10; affinity -> mask=6;
        setattr policy=fifo priority=10 flags=reset; fork; getattr -> policy=other priority=0 nice=0 flags=0;
        setattr nice=-5 flags=reset; fork; getattr -> nice=0 flags=0;
        setattr policy=batch nice=5 flags=reset; fork; getattr -> policy=batch nice=5;
        slack time=70us; fork; slack -> time=70us;
        setattr policy=fifo priority=1; slack -> time=0; setattr policy=other; slack -> time=70us

  users-cannot-raise-themselves:
    <<: *calls
    title: without privilege a task can rise only as far as its limits, and change nobody else
    promise: sched(7), privileges and resource limits
    axes:
      calls:
        none: >
          setattr policy=rr priority=10 flags=reset; user priority=0 nice=0;
          setattr policy=rr priority=11 flags=reset -> EPERM; setattr policy=fifo priority=10 flags=reset -> EPERM;
          setattr policy=rr priority=5 -> EPERM; setattr policy=rr priority=5 flags=reset;
          fork; setattr policy=fifo priority=1 -> EPERM; setscheduler policy=rr priority=1 -> EPERM;
          setattr policy=deadline runtime=1ms deadline=10ms -> EPERM;
          setattr nice=-1 -> EPERM; setpriority nice=-1 -> EACCES;
          setattr pid=1 nice=19 flags=reset -> EPERM; setpriority pid=1 nice=19 -> EPERM; affinity pid=1 mask=15 -> EPERM;
          getattr -> policy=other nice=0
        some: >
          user priority=10 nice=5; setattr policy=fifo priority=11 -> EPERM; setattr policy=fifo priority=10;
          setattr policy=deadline runtime=1ms deadline=10ms -> EPERM;
          setattr policy=idle; setattr policy=other -> EPERM; setpriority nice=10; setattr policy=other nice=10;
          setattr nice=5; setattr nice=4 -> EPERM; setpriority nice=4 -> EACCES

  masks-are-checked:
    <<: *calls
    title: a mask needs a CPU that the task may use, and shows only such CPUs
    promise: sched_setaffinity(2)
    needs: {files: [fenced/cpuset.cpus]}
    cgroups: {fenced: {cpus: 1-2}}
    jobs: {calls: {run: "schedcalls --do '${calls}'", cgroup: fenced}}
    params:
      calls: >
        affinity -> mask=6; affinity mask=9 -> EINVAL; affinity mask=256 -> EINVAL; affinity -> mask=6;
        affinity mask=3 -> mask=2; affinity mask=255 -> mask=6; affinity pid=30000 -> ESRCH
