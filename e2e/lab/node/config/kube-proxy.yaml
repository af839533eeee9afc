apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: "@CONFIG@/kubeconfig"}
mode: nftables
clusterCIDR: 10.244.0.0/16
# Zero leaves these sysctls alone, which a user namespace cannot set.
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
oomScoreAdj: 0
