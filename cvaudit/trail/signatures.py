"""Ed25519 approvals, with keys in OpenSSH's formats."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from cvaudit.errors import CvauditError
from cvaudit.trail.entry import Signature, canonical, now

# Keeps a signature made here from meaning anything to another program that uses the same key.
_CONTEXT = b"cvaudit approval 1\n"
_MAKE_A_KEY = "Make one with: ssh-keygen -t ed25519"


class PassphraseNeeded(CvauditError):
    pass


@dataclass(frozen=True)
class Signer:
    by: str
    role: str
    key: Ed25519PrivateKey

    @classmethod
    def load(cls, by: str, role: str, key: Path | str, passphrase: str | None = None) -> "Signer":
        if not (by.strip() and role.strip()):
            raise CvauditError("sign", "A signature needs a name and a role.", "Give --by and --role.")
        content = Path(key).read_bytes()
        try:
            private = serialization.load_ssh_private_key(content, passphrase.encode() if passphrase else None)
        except (TypeError, ValueError, UnsupportedAlgorithm) as error:
            if not passphrase and "password" in str(error):
                remedy = "Type it when asked, or set CVAUDIT_PASSPHRASE."
                raise PassphraseNeeded(str(key), "The key has a passphrase.", remedy) from None
            cause = "This is not an OpenSSH private key, or the passphrase does not fit it."
            raise CvauditError(str(key), cause, _MAKE_A_KEY) from None
        if not isinstance(private, Ed25519PrivateKey):
            raise CvauditError(str(key), "The key is not an Ed25519 key.", _MAKE_A_KEY)
        return cls(by.strip(), role.strip(), private)

    def approve(self, subject: str, digest: str, head: str | None) -> Signature:
        public_key = _spelt(self.key.public_key())
        unsigned = Signature(
            subject=subject, digest=digest, head=head, by=self.by, role=self.role, at=now(), public_key=public_key
        )
        return unsigned.model_copy(update={"signature": base64.b64encode(self.key.sign(_message(unsigned))).decode()})


def is_genuine(signature: Signature) -> bool:
    try:
        key = serialization.load_ssh_public_key(signature.public_key.encode())
        if not isinstance(key, Ed25519PublicKey) or _spelt(key) != signature.public_key:
            return False
        key.verify(base64.b64decode(signature.signature), _message(signature))
    except (InvalidSignature, ValueError, UnsupportedAlgorithm):
        return False
    return True


def fingerprint(public_key: str) -> str:
    """As `ssh-keygen -l` prints it."""
    digest = hashlib.sha256(base64.b64decode(public_key.split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"


def read_public_keys(files: Iterable[Path | str]) -> set[str]:
    """Each file holds one key a line."""
    keys = set()
    for file in files:
        lines = [line for line in Path(file).read_bytes().splitlines() if line.strip() and not line.startswith(b"#")]
        try:
            loaded = [serialization.load_ssh_public_key(line) for line in lines]
        except (ValueError, UnsupportedAlgorithm):
            loaded = []
        found = {_spelt(key) for key in loaded if isinstance(key, Ed25519PublicKey)}
        if not found:
            raise CvauditError(str(file), "This is not a file of Ed25519 public keys.", "Give the signer's .pub file.")
        keys |= found
    return keys


def _spelt(key: Ed25519PublicKey) -> str:
    return key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()


def _message(signature: Signature) -> bytes:
    return _CONTEXT + canonical(signature.model_dump(exclude={"signature"}))
