"""A device that computes on the CPU and is as strict as CUDA: its tensors mix neither with the host's nor with NumPy."""

from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only

DEVICE = torch.device("meta")  # the only other device that a build for the CPU knows
aten = torch.ops.aten
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}  # whose indices may be the host's


class Away(torch.Tensor):
    """A tensor on that device."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        layout = {} if held.is_sparse_csr else {"strides": held.stride(), "storage_offset": held.storage_offset()}
        self = torch.Tensor._make_wrapper_subclass(cls, held.shape, dtype=held.dtype, device=DEVICE, **layout)
        self.held = held
        return self

    def __repr__(self):
        return f"Away({self.held!r})"

    def tolist(self):
        return self.held.tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return compute(operation, args, kwargs or {})


def compute(operation, args, kwargs):
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf)]
    away, wanted = any(isinstance(tensor, Away) for tensor in tensors), kwargs.get("device")
    if not away and wanted != DEVICE:
        return operation(*args, **kwargs)
    if away and operation is not aten.copy_.default:
        checked = [args[0], *args[2:3]] if operation.overloadpacket in INDEXING else tensors
        if any(not isinstance(tensor, Away) and tensor.dim() for tensor in checked):
            raise RuntimeError(f"{operation} was given tensors on two devices")
    if (wanted or DEVICE) == DEVICE and getattr(kwargs.get("generator"), "device", DEVICE) != DEVICE:
        raise RuntimeError(f"{operation} was given the host's generator")
    plain, options = tree_map_only(Away, lambda tensor: tensor.held, (args, kwargs))
    found = operation(*plain, **options | ({"device": torch.device("cpu")} if wanted else {}))
    if wanted not in (None, DEVICE) or found is None:
        return found
    return return_and_correct_aliasing(operation, args, kwargs, tree_map_only(torch.Tensor, Away, found))


class Operations(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        return compute(operation, args, kwargs or {})


class Uploads(TorchFunctionMode):
    """Left to themselves, these would give that device a shape and no values."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            return function(*args, **kwargs | {"device": None}).to(DEVICE)
        return function(*args, **kwargs)


@contextmanager
def pretending():
    with Uploads(), Operations():
        yield
