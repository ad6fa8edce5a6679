"""All that a test or a `conftest.py` needs of releasegate.

Every pytest run imports this module with the plugin, so each name loads on first use. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
