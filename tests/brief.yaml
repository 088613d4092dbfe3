# The cheapest run that takes several boots.
version: 1
guest: {vcpus: 2, resolution: coarse}
tests:
  brief:
    cgroups: {limited: {quota: 20ms, period: 100ms}}
    jobs: {work: {cgroup: limited, run: cpuburner -t 2 --time 500ms}}
    accept: [always limited.quota_ratio < 1.5]
