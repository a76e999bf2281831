import sys

from tests import everything

sys.meta_path.append(everything.Finder)
