"""Variables that make an app draw into shared memory, the only kind of buffer that a seat can read.

Mesa can be told to. NVIDIA's drivers cannot, so the OpenGL and Vulkan loaders are steered away from them.
"""

import glob
import os
from collections.abc import Mapping

HINTS = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_VK_WSI_DEBUG": "sw",  # or Mesa's Vulkan drivers for a GPU present through dmabuf alone
    "GSK_RENDERER": "cairo",
}
EGL_DRIVERS = "__EGL_VENDOR_LIBRARY_FILENAMES"

_EGL_FOLDERS = "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"  # libglvnd's default
# The variables that choose a driver, each with the separator of its list.
_CHOICES = {
    **dict.fromkeys(("__GLX_VENDOR_LIBRARY_NAME", "__GLX_FORCE_VENDOR_LIBRARY_0", EGL_DRIVERS), ":"),
    **dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"), ":"),
    **dict.fromkeys(("VK_LOADER_DRIVERS_SELECT", "GBM_BACKEND", "__VK_LAYER_NV_optimus"), ","),
}


def without_nvidia(env: Mapping[str, str]) -> dict[str, str | None]:
    """Return the changes to `env` that leave NVIDIA's drivers out. A choice of any other driver stays."""
    changes: dict[str, str | None] = {"__NV_PRIME_RENDER_OFFLOAD": None}
    for name, separator in _CHOICES.items():
        others = [each for each in env.get(name, "").split(separator) if not _is_nvidias(each)]
        changes[name] = separator.join(others) or None
    # The Vulkan loader matches this against the file names of the drivers' manifests, since 1.3.234.
    disabled = [env.get("VK_LOADER_DRIVERS_DISABLE"), "*nvidia*"]
    changes["VK_LOADER_DRIVERS_DISABLE"] = ",".join(filter(None, disabled))
    # libglvnd has no such filter, and tries NVIDIA's EGL first. It has to be given all the others.
    folders = env.get("__EGL_VENDOR_LIBRARY_DIRS", _EGL_FOLDERS).split(":")
    installed = [path for folder in folders for path in sorted(glob.glob(f"{glob.escape(folder)}/*.json"))]
    if not changes[EGL_DRIVERS] and any(map(_is_nvidias, installed)):
        changes[EGL_DRIVERS] = ":".join(path for path in installed if not _is_nvidias(path)) or None
    return changes


def _is_nvidias(driver: str) -> bool:
    return "nvidia" in os.path.basename(driver).lower()
