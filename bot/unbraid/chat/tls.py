"""Deciding whether to trust a server, and showing it who we are."""

import hashlib
import re
import ssl

from unbraid.config import Network
from unbraid.errors import UnbraidError


def context_for(network: Network) -> ssl.SSLContext:
    """The context for a TLS connection. A pinned fingerprint stands in for an authority."""
    try:
        context = ssl.create_default_context(cafile=network.ca_file)
    except OSError:
        raise UnbraidError(f"ca_file: cannot read a certificate from {network.ca_file}") from None
    if _pinned(network) and not network.ca_file:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    if network.certificate:
        try:
            # An empty password makes an encrypted key an error, and not a prompt.
            context.load_cert_chain(network.certificate, password="")
        except OSError:
            raise UnbraidError(
                f"certificate: {network.certificate} must hold a certificate and its "
                "unencrypted key, in PEM"
            ) from None
    return context


def trust_setting(network: Network) -> str | None:
    """The name of a setting that says which certificate to trust, if one is given."""
    return next((name for name in ("ca_file", "fingerprint") if getattr(network, name)), None)


def sts_numbers(policy: str) -> dict[str, int]:
    """The `port` and `duration` in the value of an `sts` capability."""
    found = (re.fullmatch("(port|duration)=([0-9]{1,12})", entry) for entry in policy.split(","))
    return {each[1]: int(each[2]) for each in found if each}


def check_fingerprint(network: Network, peer: ssl.SSLObject) -> None:
    if pinned := _pinned(network):
        found = hashlib.sha256(peer.getpeercert(binary_form=True) or b"").hexdigest()
        if found != pinned:
            raise ssl.SSLCertVerificationError(1, f"its fingerprint is {found}, not the pinned one")


def _pinned(network: Network) -> str | None:
    if network.fingerprint is None:
        return None
    digits = network.fingerprint.lower().replace(":", "")
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise UnbraidError("fingerprint must be a SHA-256 digest, in hexadecimal")
    return digits
