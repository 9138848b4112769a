# For the tests of other systems. scripts/test-windows fetches the rest.
from_conda actionlint actionlint
from_conda uv uv
from_apt lsof lsof
