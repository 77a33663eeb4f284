# halmos takes a call to this address for `assert`, as Foundry does.
interface Cheats:
    def assertTrue(holds: bool): nonpayable

CHEATS: constant(address) = 0x7109709ECfa91a80626fF3989D68f67F5b1DD12D


@external
def check_the_bits_of_a_sum(a: uint256, b: uint256):
    total: uint256 = unsafe_add(a & b, a | b)
    extcall Cheats(CHEATS).assertTrue(total & 255 == unsafe_add(a, b) & 255, skip_contract_check=True)


@external
def check_a_fee_only_adds(price: uint256, fee: uint256):
    extcall Cheats(CHEATS).assertTrue(unsafe_add(price, fee) >= price, skip_contract_check=True)
