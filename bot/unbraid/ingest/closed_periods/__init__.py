"""Which lines were said while a channel was invite-only or had a key. In doubt, a line was.

Every way in leaves what it shows of the modes as marks (`sources`). The marks alone decide which
times were closed (`timeline`), and stored lines are kept in step with that (`review`).
"""
