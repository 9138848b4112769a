"""Key authentication: ECDSA P-256 with SHA-256. It loads `cryptography`, so import it only when a key is in use."""

import base64
import os

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from deskmate.base.errors import SettingsError

_REMEDY = "`deskmate mcp --generate-key` makes a pair"
_FILE_LIMIT = 1 << 16


def generate() -> tuple[str, str]:
    """The private key as PKCS#8 and the public key as SPKI, both in PEM."""
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public.decode()


class Signer:
    """Signs challenges with a private key."""

    def __init__(self, path: str) -> None:
        try:
            with open(os.path.expanduser(path), "rb") as file:
                key: object = serialization.load_pem_private_key(file.read(_FILE_LIMIT), None)
        except OSError as error:
            raise SettingsError(f"COC_MCP_AUTH_KEY_FILE: {path}: {error.strerror}") from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise SettingsError(
                f"COC_MCP_AUTH_KEY_FILE: {path} is not a P-256 private key in ASCII PEM with no passphrase; {_REMEDY}"
            )
        self._key = key

    def sign(self, nonce: str) -> str:
        return base64.b64encode(self._key.sign(nonce.encode(), ec.ECDSA(hashes.SHA256()))).decode()


def verify(public_pem: str, nonce: str, signature: str) -> bool:
    try:
        key: object = serialization.load_pem_public_key(public_pem.encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, ec.EllipticCurvePublicKey):
        raise SettingsError(f"mcp.authClientPublicKey is not a P-256 public key in PEM; {_REMEDY}")
    try:
        key.verify(base64.b64decode(signature), nonce.encode(), ec.ECDSA(hashes.SHA256()))
    except (InvalidSignature, ValueError):
        return False
    return True
