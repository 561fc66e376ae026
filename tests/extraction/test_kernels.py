import subprocess
import sys

CALLER = """
from features.kernels import kernel
from constant import VALUE

@kernel
def value():
    return VALUE

print(value())
"""


def test_a_kernel_is_compiled_again_when_another_file_changes(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    for value in (1, 22):
        (tmp_path / "constant.py").write_text(f"VALUE = {value}")
        printed = subprocess.check_output([sys.executable, tmp_path / "caller.py"], text=True)
        assert int(printed) == value
