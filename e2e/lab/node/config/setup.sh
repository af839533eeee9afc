# Runs once in the new namespaces. All state goes to tmpfs mounts, which the kernel frees with the mount namespace.
mount --make-rshared /
mount -t proc proc /proc
mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup # crun rejects a host that mounts both cgroup versions.
for directory in /run /var/lib /var/log; do
	mount -t tmpfs -o mode=755 tmpfs "$directory"
done
mkdir @CONFIG@
hostname node

# A veth pair holds the node's address, since not every kernel has the dummy driver. There is no default route.
ip link set lo up
ip link add node type veth peer name node-peer
ip address add @NODE_IP@/32 dev node
ip link set node-peer up
ip link set node up
ip route add 10.96.0.0/16 dev node
echo 1 >/proc/sys/net/ipv4/ip_forward
