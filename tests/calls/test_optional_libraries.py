import subprocess
import sys


def test_every_function_loads_without_the_optional_libraries():
    code = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['rdata', 'pyreadstat', 'openpyxl', 'sklearn']))\n"
        "from polyformula import r\n"
        "print(r.nchar('abc'), hasattr(r, 'absent'), 'par' in dir(r))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.stdout == "3 False True\n", done.stderr
