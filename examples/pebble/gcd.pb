fn gcd(a, b) {
    while b != 0 {
        let rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

print gcd(1071, 462);
