from_conda nvim nvim
from_apt vim vim
from_apt tmux tmux
from_conda hx helix
