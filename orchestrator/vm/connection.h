// A connection to libvirt's QEMU driver, embedded in this process or in a daemon on this machine.
#pragma once

#include <libvirt/libvirt.h>

#include <memory>
#include <string>

#include "vm/hypervisor.h"

namespace kverdict {

using Connection = std::unique_ptr<virConnect, decltype(&virConnectClose)>;

// Keeps libvirt off standard error. Must come before any other use of it.
void SilenceLibvirt();

// Throws InputError for a URI whose guests would run elsewhere, or not in QEMU.
void CheckUri(const std::string& uri);

Connection Connect(const LibvirtSettings& settings);

// Throws HostError with `action` and libvirt's last complaint in this thread.
[[noreturn]] void ThrowLibvirtError(const std::string& action);

}  // namespace kverdict
