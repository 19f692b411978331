"""For each of TFX's thousand transforms, Beam inspects the same methods and parses the same flags.

It also walks every loaded module to weigh each side input.
"""

import inspect
from collections.abc import Callable
from functools import cache, lru_cache
from types import MethodType


@cache
def avoid_repeated_work() -> None:
    """For the rest of the process, which must be textmill's own."""
    from apache_beam.options.pipeline_options import PipelineOptions
    from apache_beam.runners.portability.fn_api_runner import worker_handlers
    from apache_beam.transforms import core

    inspect_anew = core.get_function_args_defaults
    of_method = lru_cache(1024)(lambda function: inspect_anew(MethodType(function, object)))

    def arguments_of(function: Callable) -> tuple[list, ...]:
        found = of_method(function.__func__) if inspect.ismethod(function) else None
        return tuple(map(list, found or inspect_anew(function)))

    core.get_function_args_defaults = arguments_of
    # A view shares its values with the options that it was made from, so it never goes stale.
    PipelineOptions.view_as = lru_cache(256)(PipelineOptions.view_as)
    worker_handlers.STATE_CACHE_SIZE_MB = 0
