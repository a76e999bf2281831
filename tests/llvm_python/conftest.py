import pytest
from llvmlite import ir


@pytest.fixture(params=["typed", "opaque"])
def pointers(request, monkeypatch):
    """As LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS would set it, when llvmlite is imported."""
    for holder in (ir.types, ir.values):
        typed = request.param == "typed"
        monkeypatch.setattr(holder, "ir_layer_typed_pointers_enabled", typed, raising=False)
    return request.param
