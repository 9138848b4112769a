# The sandbox and a real PostgreSQL. conda-forge comes first, since it needs no root and sets up no system service.
has_bwrap() { [[ $(bwrap --help 2>/dev/null) == *--bind-fd* ]]; }
# Debian keeps the server's programs off the PATH. The tests look there too.
has_postgres() { command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }

if command -v micromamba >/dev/null; then
  has_bwrap || { from_conda bwrap bubblewrap && hash -r; }
  has_postgres || from_conda initdb postgresql
fi
from_apt bwrap bubblewrap
has_postgres || from_apt initdb postgresql
from_apt openssl openssl  # makes the certificate for the TLS test
# The server alone, with no system service. Debian keeps it in /usr/sbin.
from_apt mariadb-install-db mariadb-server-core mariadb-client-core
[ ! -x /usr/sbin/mariadbd ] || link_programs /usr/sbin mariadbd
