"""Code as people paste it, and notebooks as IPython reads them."""

import json

import pytest

CODE = "x = np.ones(2)\nif x.sum():\n    tf.removed_in_9_3()\n"
IMPORTS = "import numpy as np\nimport tensorflow as tf\n"
PASTED = {
    "fragment.py": (CODE, "assumed `import numpy as np` and `import tensorflow as tf`"),
    "session.py": (
        ">>> import numpy as np, tensorflow as tf\n>>> np.ones(2)\narray([1., 1.])\n"
        ">>> if 1:\n...     tf.removed_in_9_3()",
        "interactive session",
    ),
    "ipython.txt": (
        "In [1]: np.ones(2)\nOut[1]: array([1., 1.])\n\nIn [2]: tf.removed_in_9_3()",
        "interactive session",
    ),
    "issue.md": (
        f"### Version\n\n```\n9.3\n```\n<details>\n```shell\n!pip install x\n{IMPORTS}{CODE}```\n</details>\n\n"
        "```shell\nAttributeError: gone\n```",
        "running 1 block of Python",
    ),
}


@pytest.mark.parametrize("name", PASTED)
def test_pasted_code_gives_the_clean_scripts_answer_and_says_what_was_assumed(user, name):
    text, notice = PASTED[name]
    reply = user.json("matrix", user.write(name, text.replace("\n", "\r\n")), "--tf", "9.2,9.3")
    assert (reply.outcomes, reply.json["runs"][1]["lacks"]) == (["pass", "error"], "api")
    assert notice in " ".join(reply.json["notices"])


def test_markdown_without_code_is_refused(user):
    assert "no block of Python" in user("run", user.write("issue.md", "It broke.\n"), status=2).err


def test_what_is_valid_in_ipython_runs(user):
    cells = [
        "%env TF_ENABLE_ONEDNN_OPTS=0\nimport tensorflow as tf",
        "from __future__ import annotations\ndisplay(1)",
        "tf.version?",
        "    indented = 1\n    indented += 1",
        ">>> prompted = 3",
        "ls",
        "pip show tensorflow",
        "get_ipython().run_line_magic('matplotlib', 'inline')\nshell = get_ipython()",
        "timed = %time abs(-4)",
        "%%writefile written.py\nVALUE = 5",
        "%%time\nfrom written import VALUE",
        "assert (tf.SWITCH_AT_IMPORT, indented, prompted, timed, VALUE) == ('0', 2, 3, 4, 5)",
    ]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    (run,) = user.json("run", user.write("n.ipynb", notebook)).json["runs"]
    assert (run["outcome"], run["detail"]) == ("pass", "")


def notebook_of(user, *cells):
    return user.write("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))


def test_awaits_set_up_lines_and_variables_in_magics_work_as_in_ipython(user):
    user.write("my data/inner/x.txt", "")
    cells = [
        "import asyncio, os\ntask = asyncio.ensure_future(asyncio.sleep(0, 6))\nsix: int = await task",
        "%%timeit -n 1 -r 2 size = 3\nassert size == 3",
        "root, name = 'my data', 'inner'\n%cd {root}\n%cd $name\n%env SEEN={six}",
        "assert os.path.exists('x.txt') and os.environ['SEEN'] == '6'",
        "%cd ~\nassert os.path.samefile('.', os.environ['HOME'])",
    ]
    (run,) = user.json("run", notebook_of(user, *cells)).json["runs"]
    assert (run["outcome"], run["detail"]) == ("pass", "")


@pytest.mark.parametrize("running", ["!python t.py {size}", "%run t.py $size", "!cd . && python3 t.py 3"])
def test_a_script_that_a_notebook_writes_and_runs_gives_the_verdict(user, running):
    written = f"%%writefile t.py\nimport sys\nassert sys.argv[1:] == ['3']\n{IMPORTS}{CODE}"
    notebook = notebook_of(user, "!python -m pip install x\nsize = 3", written, running)
    assert user.json("matrix", notebook, "--tf", "9.2,9.3").outcomes == ["pass", "error"]


@pytest.mark.parametrize("output", ["TensorShape([2])", "[array([1., 2.], dtype=float32)]", "{'a': np.float32(1)}"])
def test_a_printed_value_in_a_report_is_not_run(user, output):
    report = user.write(
        "issue.md", f"```\n{IMPORTS}def f(): {CODE.splitlines()[0]}\n```\n```\n{output}\n```\n```\nf()\n```"
    )
    reply = user.json("run", report, "--tf", "9.2")
    assert reply.outcomes == ["pass"] and "running 2 blocks" in reply.json["notices"][0]
