"""Reads from two profiles where a loss lies. A profile only points: nothing here is verified."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from harness.commands.why.answer import Cause
from harness.commands.why.by_metric.profiles import Difference, Item, Pair, Profile, key_of
from harness.commands.why.functions import package_of
from harness.text import listed
from harness.worker.owners import PYTHON, USER
from harness.worker.shapes import Pile

# Shares of a loss: enough to say that it lies in one place, and the least that is worth naming beside others.
_MOST, _HALF, _SOME = 0.6, 0.5, 0.2
# Profiles that show less of the loss than this have missed it.
_SEEN = 0.35
# A pile counts if it is this share of the loss, or gains about one object in each call.
_SPECK, _ONE_FOR_EACH_CALL = 0.01, 0.8
# Tracing is often a small part of what a new graph costs, since the runtime then has to optimize it.
_TRACING = 0.05
# A count has changed if it is this many times what it was.
_MORE = 1.5
_TRACER, _GRAPH_CALL = "func_graph_from_py_func", "ConcreteFunction._call_flat"
# Python functions that do nothing but enter a runtime which no profiler sees into.
_ONLY_COMPILED = {"Interpreter.invoke": "TFLite's interpreter"}
_RUNS_PYTHON = re.compile("PyFunc|tf.data Generator")
_WRAPS_AN_OPERATION = re.compile(r"python/ops/gen_\w+_ops?\.py$")


@dataclass(frozen=True)
class Lead:
    cause: Cause
    # What was found, in sentences that speak of the slow side.
    words: str


@dataclass(frozen=True)
class Work:
    """How much of something each side does for one call of the benchmark."""

    name: str
    quick: float
    slow: float


def work_done(difference: Difference) -> list[Work]:
    def counts(side: Profile) -> dict[str, float]:
        found = {
            "Graphs traced": side.calls_of(_TRACER),
            "Graphs run": side.calls_of(_GRAPH_CALL),
            "Eager operations": side.eager_operations,
            "Python calls": sum(item.calls for item in side.functions.values()),
        }
        kernels = {"Kernels run": sum(item.calls for item in (side.operations or {}).values())}
        return found | kernels if difference.sees_operations else found

    quick, slow = counts(difference.quick), counts(difference.slow)
    return [Work(name, quick[name], slow[name]) for name in quick if quick[name] or slow[name]]


def count_in_words(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def _against(quick: float, slow: float) -> str:
    return f"{count_in_words(slow)} against {count_in_words(quick)}"


def _nothing(words: str, package: str | None = None) -> Lead:
    return Lead(Cause(kind="none", package=package), words)


def _function(item: Item) -> Cause:
    package = None if item.owner == USER else package_of(item.file)
    return Cause(kind="function", package=package, file=item.file, name=item.name, line=item.line)


def holders(pairs: Sequence[Pair], growth: float) -> list[Pair]:
    """Returns the functions that hold most of the growth, with what they call. The innermost is first."""
    holding = (pair for pair in pairs if pair.total_growth >= _MOST * growth and pair.slow.owner != PYTHON)
    return sorted(holding, key=lambda pair: pair.slow.total)


def lead_for_time(difference: Difference) -> Lead:
    loss, functions, operations = difference.loss, difference.functions, difference.operations
    in_python = sum(pair.own_growth for pair in functions)
    in_runtime = difference.slow.runtime - difference.quick.runtime
    if max(in_python + in_runtime, in_python, in_runtime) < _SEEN * loss:
        return _nothing("The profiles do not show where the time goes, so nothing is named.")
    changes = list(_changes_in_work(difference))
    calls_back = bool(operations and _RUNS_PYTHON.search(operations[0].item.name)) and in_python >= _SEEN * loss
    # A new graph is also optimized and set up, which happens in the runtime and in no kernel.
    in_kernels = sum(pair.own_growth for pair in operations)
    is_new_graphs = _is_retracing(difference) and in_kernels < _HALF * loss
    if in_runtime >= _HALF * loss and not (calls_back or is_new_graphs or _is_uncompiled(difference)):
        lead = _in_the_runtime(difference, min(in_runtime, loss))
    elif len(retraced := _retraced(difference)) == 1 and not retraced[0].startswith("<"):
        lead = Lead(_traced_function(retraced[0], functions), "")
    else:
        growth = in_python if calls_back else in_python + max(0, in_runtime)
        lead = _uncompiled_function(difference, growth) or _in_python(difference, growth)
    return Lead(lead.cause, " ".join(filter(None, [*changes, lead.words])))


def _retraced(difference: Difference) -> list[str]:
    """Returns the functions that the slow side traces again, if tracing is a fair part of the loss."""
    if not _is_retracing(difference):
        return []
    return [name for name, count in difference.slow.graphs.items() if count > difference.quick.graphs.get(name, 0)]


def _is_retracing(difference: Difference) -> bool:
    tracers = [pair for pair in difference.functions if pair.item.name == _TRACER]
    is_more = difference.slow.calls_of(_TRACER) > _MORE * difference.quick.calls_of(_TRACER)
    return is_more and sum(pair.total_growth for pair in tracers) >= _TRACING * difference.loss


def _is_uncompiled(difference: Difference) -> bool:
    quick, slow = difference.quick, difference.slow
    has_fewer_graphs = slow.calls_of(_GRAPH_CALL) * _MORE < quick.calls_of(_GRAPH_CALL)
    return has_fewer_graphs and slow.eager_operations > _MORE * quick.eager_operations + 1


def _changes_in_work(difference: Difference) -> Iterator[str]:
    quick, slow = difference.quick, difference.slow
    if _is_retracing(difference):
        names = _retraced(difference)
        traces = _against(quick.calls_of(_TRACER), slow.calls_of(_TRACER))
        yield f"It retraces{f' {listed(names[:3])}' if names else ''}: graphs traced for each call are {traces}."
    if _is_uncompiled(difference):
        eager = _against(quick.eager_operations, slow.eager_operations)
        yield f"A step is not compiled into a graph: eager operations for each call are {eager}."
    elif difference.sees_operations:
        sides = [list((side.operations or {}).values()) for side in (quick, slow)]
        uses_xla = [any(item.name.startswith(("XLA ", "_XlaRun")) for item in side) for side in sides]
        kernels = [sum(item.calls for item in side) for side in sides]
        if uses_xla[0] != uses_xla[1]:
            yield f"A step is {'compiled' if uses_xla[1] else 'not compiled'} by XLA, unlike on the other side."
        elif kernels[1] > 2 * _MORE * kernels[0] + 10:
            yield f"It runs more kernels for each call: {_against(*kernels)}."


def _traced_function(name: str, functions: Sequence[Pair]) -> Cause:
    namesakes = [pair.slow for pair in functions if pair.slow.name.rpartition(".")[2] == name]
    return _function(namesakes[0]) if len(namesakes) == 1 else Cause(kind="function", name=name)


def _in_the_runtime(difference: Difference, growth: float) -> Lead:
    grown = [pair for pair in difference.operations[:3] if pair.own_growth >= _SOME * growth]
    if sum(pair.own_growth for pair in grown) < _SEEN * growth:
        if not difference.sees_operations:
            where = "Its operations could not be profiled"
        elif sum(pair.own_growth for pair in difference.operations) >= _HALF * growth:
            where = "The growth is spread over many operations"
        else:
            where = "It grew between the operations, and not in their kernels"
        return Lead(
            Cause(kind="native", package="tensorflow"), f"The time grew in TensorFlow's compiled code. {where}."
        )
    first, *others = grown
    words = [f"The time grew in the operation {first.slow.name}"]
    words += [f", and less in {listed(pair.slow.name for pair in others)}." if others else "."]
    if not first.quick.calls:
        words.append(" The other side does not run it.")
    elif first.slow.calls > _MORE * first.quick.calls:
        words.append(f" It runs more often: {_against(first.quick.calls, first.slow.calls)} times for each call.")
    elif first.slow.kernels != first.quick.kernels and not first.slow.name.startswith("XLA "):
        words.append(f" Its kernel is {listed(first.slow.kernels)}, against {listed(first.quick.kernels)}.")
    makers = first.slow.made_by
    if maker := next((place for place in makers if not place[1].startswith("tensorflow/python/")), None):
        words.append(f" {maker[0]} in {maker[1]} put it into the graph.")
    return Lead(Cause(kind="operation", package="tensorflow", name=first.slow.name), "".join(words))


def _uncompiled_function(difference: Difference, growth: float) -> Lead | None:
    """Names the outermost function that runs as Python on the slow side alone, if that is where a graph was."""
    alone = [pair.slow for pair in holders(difference.functions, growth) if not pair.quick.name]
    bodies = [item for item in alone if not item.file.startswith("tensorflow/python/")]
    if not (bodies and _is_uncompiled(difference)):
        return None
    return Lead(_function(bodies[-1]), f"{bodies[-1].name} in {bodies[-1].file} runs as Python in every call.")


def _in_python(difference: Difference, growth: float) -> Lead:
    """Names the function in which the extra work begins.

    That is the innermost holder that is called as often on both sides, or else one below it in the same package. What
    it calls in other packages only does as it is asked.
    """
    holding = holders(difference.functions, growth)
    steady = next((pair for pair in holding if pair.quick.name and pair.slow.calls <= _MORE * pair.quick.calls), None)
    own = [pair for pair in holding if not steady or pair.slow.owner == steady.slow.owner]
    # A function that is new, or called more often, is to blame only for what it spends itself.
    found = next((pair for pair in own if pair is steady or pair.own_growth >= _SEEN * growth), None)
    is_itself = bool(found and found.own_growth >= _HALF * found.total_growth)
    # Between the two Kerases, the user's call of Keras holds all the growth and explains none.
    if difference.has_two_kerases and not is_itself and any(pair.slow.owner == "keras" for pair in holding):
        return _nothing("The growth is spread over the functions that Keras calls, and none holds most of it.", "keras")
    if found is None:
        return _nothing("The growth is spread over many Python functions, and none holds most of it.")
    if found.slow.name in _ONLY_COMPILED:
        cause = Cause(kind="native", package="tensorflow", name=found.slow.name)
        return Lead(cause, f"The time grew in {_ONLY_COMPILED[found.slow.name]}, whose operations cannot be profiled.")
    below = holding[: holding.index(found)]
    where = "itself" if is_itself else f"under {below[0].slow.name}" if below else "in what it calls"
    return Lead(_function(found.slow), f"The time grew in {found.slow.name} in {found.slow.file}, mostly {where}.")


def is_in_objects(difference: Difference) -> bool:
    """Whether Python's objects account for a growth in memory."""
    return sum(pair.own_growth for pair in difference.piles) >= _SEEN * difference.loss


def grown_piles(difference: Difference) -> list[Pile]:
    """Returns the slow side's piles in the functions where more piles up than on the other side, the largest first."""
    least = _SPECK * difference.loss
    grown = {
        key_of(pair.slow.file, pair.slow.name)
        for pair in difference.piles
        if pair.own_growth > least or pair.slow.calls >= pair.quick.calls + _ONE_FOR_EACH_CALL
    }
    piles = (pile for pile in difference.slow.piles if key_of(pile["place"][1], pile["place"][0]) in grown)
    steady = (pile for pile in piles if pile["bytes"] > least or pile["count"] >= _ONE_FOR_EACH_CALL)
    return sorted(steady, key=lambda pile: -pile["bytes"])


def lead_for_memory(difference: Difference) -> Lead:
    piles = grown_piles(difference)
    if piles and is_in_objects(difference):
        return _of_pile(piles[0])
    functions = difference.functions
    growth = sum(pair.own_growth for pair in functions) + difference.runtime.own_growth
    holding = holders(functions, growth) if growth >= _SEEN * difference.loss else []
    # A class of its own says more than the dictionaries and sets inside it.
    types = dict.fromkeys(
        pile["type"] for pile in sorted(piles, key=lambda pile: pile["type"].islower()) if pile["type"]
    )
    objects = f"Small objects pile up, such as {listed([*types][:3])}, and may hold larger things in compiled code."
    seen = objects if types else "No Python object piles up."
    if not holding:
        return _nothing(f"{seen} No one call was seen to keep the memory, so nothing is named.")
    if wrapper := next((pair.slow for pair in holding if _WRAPS_AN_OPERATION.search(pair.slow.file)), None):
        cause = Cause(kind="operation", package="tensorflow", name=wrapper.name)
        return Lead(cause, f"{seen} The memory that stays is taken when the operation {wrapper.name} runs.")
    inner = holding[0].slow
    cause = _function(inner) if types else replace(_function(inner), kind="native")
    return Lead(cause, f"{seen} The memory that stays is taken by compiled code, during {inner.name} in {inner.file}.")


def _of_pile(pile: Pile) -> Lead:
    made, users = pile["place"], pile["users_place"]
    # An array or a tensor is always made by the same few lines, which say nothing.
    is_generic = pile["type"] == "EagerTensor" or made[1].startswith("numpy/")
    name, file, line = users if users and is_generic else made
    what = f"Objects of the type {pile['type']} pile up" if pile["type"] else "Memory piles up"
    how_many = f", {count_in_words(pile['count'])} for each call" if pile["type"] else ""
    way = (
        f" Your line on the way there is {users[1]}:{users[2]}."
        if users and users[1:] != made[1:] and not is_generic
        else ""
    )
    is_users = bool(users) and users is not None and users[1] == file
    cause = Cause(kind="function", package=None if is_users else package_of(file), file=file, name=name, line=line)
    return Lead(cause, f"{what}{how_many}, from {name} at {file}:{line}.{way}")
