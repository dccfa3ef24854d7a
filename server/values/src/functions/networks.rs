//! Functions of IP networks in CIDR notation.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::{Type, Value};

const PREFIX: Parameter = Parameter::string("prefix");
const NEW_BITS: Parameter = Parameter::number("newbits");

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new(
        "cidrcontains",
        &[Parameter::string("containing_prefix"), Parameter::string("contained_ip_or_prefix")],
        Ty::Bool,
        contains,
    )
    .opentofu_only()
    .nullable(),
    Function::new("cidrhost", &[PREFIX, Parameter::number("hostnum")], Ty::String, host),
    Function::new("cidrnetmask", &[PREFIX], Ty::String, netmask),
    Function::new("cidrsubnet", &[PREFIX, NEW_BITS, Parameter::number("netnum")], Ty::String, subnet),
    Function::new("cidrsubnets", &[PREFIX], Ty::ListOfStrings, subnets).variadic(NEW_BITS),
];

#[derive(Clone, Copy)]
struct Network {
    address: u128,
    /// The bits in an address: 32 or 128.
    width: u32,
    length: u32,
}

impl Network {
    fn parse(text: &str) -> Option<Network> {
        let (address, length) = text.split_once('/')?;
        let host = Network::of_one(address)?;
        let length = length.parse().ok().filter(|&bits| bits <= host.width && !length.starts_with('+'))?;
        let network = Network { length, ..host };
        Some(Network { address: host.address & !network.host_mask(), ..network })
    }

    /// Terraform reads `010` as ten, where the standard library refuses leading zeros.
    fn of_one(address: &str) -> Option<Network> {
        let mut plain = String::new();
        for mut part in address.split_inclusive(['.', ':']) {
            while let Some(rest) = part.strip_prefix('0').filter(|it| it.starts_with(|c: char| c.is_ascii_hexdigit())) {
                part = rest;
            }
            plain.push_str(part);
        }
        Some(match plain.parse().ok()? {
            IpAddr::V4(address) => Network { address: address.to_bits().into(), width: 32, length: 32 },
            IpAddr::V6(address) => Network { address: address.to_bits(), width: 128, length: 128 },
        })
    }

    fn host_mask(self) -> u128 {
        u128::MAX.checked_shr(128 - (self.width - self.length)).unwrap_or(0)
    }

    fn last(self) -> u128 {
        self.address | self.host_mask()
    }

    /// An IPv6 address that maps an IPv4 one counts as that.
    fn ip(self) -> IpAddr {
        match self.width {
            32 => Ipv4Addr::from_bits(self.address as u32).into(),
            _ => Ipv6Addr::from_bits(self.address).to_canonical(),
        }
    }

    /// How many bits come before those that are written.
    fn hidden_bits(self) -> u32 {
        if self.ip().is_ipv4() { self.width - 32 } else { 0 }
    }

    /// Sets more bits of the address. Terraform lets some numbers through that are negative or too large,
    /// and this gives what it gives for them.
    fn with_bits(self, bits: IBig) -> Option<Network> {
        let address = u128::try_from((IBig::from(self.address) | bits).unsigned_abs()).ok()?;
        (address.leading_zeros() >= 128 - self.width).then_some(Network { address, ..self })
    }
}

impl fmt::Display for Network {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.ip(), self.length.saturating_sub(self.hidden_bits()))
    }
}

fn network(call: &Call) -> Result<Network, CallError> {
    Network::parse(call.string(0))
        .ok_or_else(|| CallError::bad_value(0, "the prefix must be in CIDR notation, as `10.0.0.0/16` is"))
}

fn whole_number(call: &Call, position: usize) -> Result<IBig, CallError> {
    call.number(position).to_integer().ok_or_else(|| CallError::bad_value(position, "the number must be whole"))
}

/// The part of a number that Terraform checks the range of.
fn low_bits(number: &IBig) -> u64 {
    u64::try_from(number.unsigned_abs() & UBig::from(u64::MAX)).unwrap_or(u64::MAX)
}

fn host(call: &Call) -> Outcome {
    let (network, number) = (network(call)?, whole_number(call, 1)?);
    let last = IBig::from(network.host_mask());
    // A negative number counts from the end.
    let (fits, index) = if number < IBig::ZERO {
        let index = last + number + IBig::ONE;
        (index >= IBig::ZERO, index)
    } else {
        (IBig::from(low_bits(&number).cast_signed()) <= last, number)
    };
    let host = network.with_bits(index << network.hidden_bits() as usize).filter(|_| fits);
    let host = host.ok_or_else(|| CallError::bad_value(1, "the network has no host with this number"))?;
    Ok(Value::string(host.ip().to_string()))
}

fn netmask(call: &Call) -> Outcome {
    let network = network(call)?;
    if network.ip().is_ipv6() {
        return Err(CallError::bad_value(0, "only an IPv4 network has a netmask"));
    }
    Ok(Value::string(Network { address: !network.host_mask(), ..network }.ip().to_string()))
}

fn too_many_bits(position: usize) -> CallError {
    CallError::bad_value(position, "the address does not have this many bits left after the prefix")
}

fn subnet(call: &Call) -> Outcome {
    let (network, new_bits, number) = (network(call)?, call.integer(1)?, whole_number(call, 2)?);
    let length = new_bits.saturating_add(network.length.into());
    let host_bits = usize::try_from(i64::from(network.width).saturating_sub(length)).map_err(|_| too_many_bits(1))?;
    let fits = !(0..64).contains(&new_bits) || low_bits(&number) >> new_bits == 0;
    let subnet = network.with_bits(number << host_bits.min(128)).filter(|_| fits);
    let subnet = subnet.ok_or_else(|| CallError::bad_value(2, "the subnet's number does not fit in the new bits"))?;
    // This is how Terraform writes a network whose length is negative.
    Ok(Value::string(u32::try_from(length).map_or("<nil>".into(), |length| Network { length, ..subnet }.to_string())))
}

fn subnets(call: &Call) -> Outcome {
    let network = network(call)?;
    // Terraform finds no room in a network that starts at address zero, or that maps IPv4 into IPv6.
    let mut last_taken = network.address.checked_sub(1).filter(|_| network.hidden_bits() == 0);
    let mut items = Vec::new();
    for position in 1..call.args.len() {
        let new_bits = u32::try_from(call.integer(position)?).ok().filter(|bits| (1..=32).contains(bits));
        let length = network.length + new_bits.ok_or_else(|| CallError::bad_value(position, "add 1 to 32 bits"))?;
        if length > network.width {
            return Err(too_many_bits(position));
        }
        let start = last_taken.and_then(|address| Network { address, length, ..network }.last().checked_add(1));
        let Some(address) = start.filter(|&address| address <= network.last()) else {
            return Err(CallError::bad_value(position, "the network has no room left for this subnet"));
        };
        let subnet = Network { address, length, ..network };
        last_taken = Some(subnet.last());
        items.push(Value::string(subnet.to_string()));
    }
    Ok(Value::list(Type::list_of_strings(), items))
}

fn contains(call: &Call) -> Outcome {
    let outer = network(call)?;
    let inner = Network::of_one(call.string(1)).or_else(|| Network::parse(call.string(1)));
    let inner = inner.ok_or_else(|| CallError::bad_value(1, "this is neither an IP address nor a CIDR prefix"))?;
    if outer.ip().is_ipv4() != inner.ip().is_ipv4() {
        return Err(CallError::bad_values("one is an IPv4 address and the other IPv6"));
    }
    let end = |network: Network| Network { address: network.last(), ..network }.ip();
    Ok(Value::bool(outer.ip() <= inner.ip() && end(inner) <= end(outer)))
}
