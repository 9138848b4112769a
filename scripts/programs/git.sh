from_conda "sshd ssh ssh-keygen" openssh
# A git that knows reftable, under another name so that the other tests run the system's.
from_conda "git-lfs" git-lfs "git>=2.45"
[ ! -e "$cache/git-lfs/bin/git" ] || ln -sf "$cache/git-lfs/bin/git" "$cache/bin/recent-git"
