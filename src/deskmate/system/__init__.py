"""All that differs between Linux, macOS and Windows. No other package asks which one it is on.

`DESKMATE_PORTABLE=1` makes Linux do without its own calls, so that the code for other systems can be tested there.
"""

import os
import sys

WINDOWS = sys.platform == "win32"
MACOS = sys.platform == "darwin"
LINUX = sys.platform == "linux" and not os.environ.get("DESKMATE_PORTABLE")
