"""A step's code and its variables, and their error messages."""
import importlib.util
import linecache
import os
import sys
import traceback
import types

from inferloom_types import ARRAY_TYPES, convert_input, convert_output
from inferloom_wire import Mismatch, decode, encode, numpy

HERE = os.path.dirname(__file__)


class StepError(Exception):
    """Has an error's code, reason and remedy."""


class Program:
    def __init__(self):
        # Pickles look for their classes in __main__, so the step's code has to be that module.
        self.host = sys.modules["__main__"]
        sys.modules["__main__"] = types.ModuleType("__main__")
        self.variables = sys.modules["__main__"].__dict__
        self.shown = {}
        self.pid = os.getpid()

    def set_up(self, program):
        self.inputs, self.outputs = declarations(program["inputs"]), declarations(program["outputs"])
        sys.path[:] = [*dict.fromkeys(program["paths"]), *(path for path in sys.path if path != HERE)]
        try:
            os.chdir(program["cwd"])
        except OSError as error:
            raise StepError("file-error", f"{error.filename}: {error.strerror}.", 'Check "cwd".') from None
        if any(declared.startswith(ARRAY_TYPES) for _, declared, _ in self.inputs + self.outputs):
            require_numpy()
        self.code = self.compile(**program["code"])
        for source in program["setup"]:
            self.execute(self.compile(**source))
        self.setup_names = set(self.variables)
        return encode({"value": {}})

    def compile(self, name, content, path=None):
        path = path or f"<{name[1:-1]}>"
        self.shown[path] = name
        code = compile(content, path, "exec", dont_inherit=True)
        text = content if isinstance(content, str) else importlib.util.decode_source(content)
        linecache.cache[path] = len(text), None, text.split("\n"), path
        return code

    def execute(self, code):
        self.variables["__file__"] = code.co_filename
        exec(code, self.variables)

    def run(self, given):
        try:
            for name, declared, _ in self.inputs:
                value = given.get(name)
                try:
                    self.variables[name] = None if value is None else convert_input(value, declared)
                except Mismatch as mismatch:
                    raise StepError("invalid-input", f'"{name}" {mismatch}.', f"Pass {declared}.") from None
            self.execute(self.code)
            return self.results()
        finally:
            # Clear the previous item's outputs, so that they are not returned again.
            for name in self.variables.keys() - self.setup_names:
                del self.variables[name]

    def results(self):
        results = {}
        for name, declared, is_optional in self.outputs:
            if is_optional and self.variables.get(name) is None:
                continue
            if name not in self.variables:
                raise StepError("step-failed", f'The code did not set "{name}".', 'Set it, or correct "outputs".')
            try:
                results[name] = convert_output(self.variables[name], declared)
            except Mismatch as mismatch:
                raise StepError("step-failed", f'"{name}" {mismatch}.', 'Convert it, or correct "outputs".') from None
        try:
            return encode({"value": results})
        except (Mismatch, RecursionError) as error:
            what = error if isinstance(error, Mismatch) else "holds itself, or is nested too deeply"
            raise StepError("step-failed", f"An output {what}.", "Give plain data and arrays of numbers.") from None

    def attempt(self, answer, frame):
        """Returns the parts of the reply, even on an error."""
        try:
            return answer(decode(frame))
        except StepError as error:
            return encode({"error": dict(zip(("code", "reason", "remedy"), error.args))})
        except BaseException as error:
            return encode({"error": self.explain(error)})
        finally:
            # A fork that the code made returns here too, and only the parent may reply.
            if os.getpid() != self.pid:
                os._exit(0)

    def explain(self, error):
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(HERE)]
        places = [(frame.filename, frame.lineno) for frame in frames]
        is_syntax = isinstance(error, SyntaxError) and error.filename
        if is_syntax:
            places.append((error.filename, error.lineno))
        summary = traceback.format_exception_only(type(error), error)
        what = f"{type(error).__name__}: {error.msg}" if is_syntax else "".join(summary).strip()
        # The deepest line of the user's own code says more than one inside a library.
        own = [(path, line) for path, line in places if path in self.shown or not is_library(path)]
        where = "".join(f" at line {line} of {self.shown.get(path, path)}" for path, line in own[-1:])
        is_import = isinstance(error, ModuleNotFoundError)
        return {
            "code": "step-failed",
            "reason": f"Python failed{where}: {what[:2000].rstrip('.')}.",
            "remedy": f'Install it for {sys.executable}, or add its folder to "paths".'
            if is_import
            else "Correct the code, or its input.",
            "trace": "".join(["Traceback (most recent call last):\n", *traceback.format_list(frames), *summary]),
        }


def declarations(variables):
    return [(name.rstrip("?"), declared, name.endswith("?")) for name, declared in variables.items()]


def is_library(path):
    return path.startswith(("<", os.path.dirname(os.__file__))) or "-packages" + os.sep in path or not os.path.isabs(path)


def require_numpy():
    try:
        numpy()
    except ImportError as error:
        reason = f"Tensors and images need NumPy, which {sys.executable} cannot import: {error}."
        remedy = f'Run "{sys.executable} -m pip install numpy", or name another interpreter in the option "python".'
        raise StepError("backend-unavailable", reason, remedy) from None
